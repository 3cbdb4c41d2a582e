#include "solvers/errors.hpp"
#include "solvers/multigrid/algebraic/elimination.hpp"
#include "solvers/multigrid/algebraic/hierarchy.hpp"

namespace gridsolve::algebraic {
namespace {

constexpr Index kMostPoints = Index{1} << 29;  // entries are counted in 32 bits

class FivePointSolver final : public multigrid::CoarseSolver {
 public:
  explicit FivePointSolver(multigrid::Network network, Graph reduced = {})
      : elimination_(std::move(network), reduced),
        rhs_(reduced.size()),
        solution_(reduced.size()),
        hierarchy_(std::move(reduced)) {}

  void solve(std::span<double> values) override { cycle(values); }
  void solve(std::span<float> values) override { cycle(values); }
  Index levels() const override { return 1 + hierarchy_.depth(); }
  Index updates() const override { return rhs_.size() + hierarchy_.updates(); }

 private:
  template <class V>
  void cycle(std::span<V> values) {
    elimination_.reduce(values.data(), rhs_.data());
    hierarchy_.cycle(rhs_.data(), solution_.data());
    elimination_.substitute(solution_.data(), values.data());
  }

  RedElimination elimination_;
  Buffer<double> rhs_, solution_;
  Hierarchy hierarchy_;
};

Graph graph_of(const multigrid::Network& network) {
  const auto points = static_cast<Point>(network.leak.size());
  std::vector<std::vector<std::pair<Point, double>>> around(points);
  network.for_each_link([&](Index p, Index q, double conductance) {
    around[p].emplace_back(q, conductance);
    around[q].emplace_back(p, conductance);
  });
  Buffer<double> leak(points);
  SparseRows links = build_rows(points, 9, [&](Point first, Point last, RowWriter& writer) {
    RowSum sum(points);
    for (Point i = first; i < last; ++i) {
      sum.start(i);
      for (const auto& [j, conductance] : around[i]) sum.add(j, conductance);
      writer.write_links(i, sum);
      leak[i] = network.leak[i];
    }
  });
  return {std::move(links), std::move(leak)};
}

class NinePointSolver final : public multigrid::CoarseSolver {
 public:
  explicit NinePointSolver(const multigrid::Network& network) : hierarchy_(graph_of(network)) {}

  using CoarseSolver::solve;
  void solve(std::span<double> values) override {
    rhs_.assign(values.begin(), values.end());
    hierarchy_.cycle(rhs_.data(), values.data());
  }
  Index levels() const override { return hierarchy_.depth(); }
  Index updates() const override { return hierarchy_.updates(); }

 private:
  Hierarchy hierarchy_;
  std::vector<double> rhs_;
};

}  // namespace
}  // namespace gridsolve::algebraic

namespace gridsolve::multigrid {

std::unique_ptr<CoarseSolver> make_algebraic_solver(Network network) {
  if (network.leak.size() > algebraic::kMostPoints) {
    throw MachineError("this medium needs algebraic multigrid, which is limited to 2^29 points");
  }
  if (network.rising.size() == 0) return std::make_unique<algebraic::FivePointSolver>(std::move(network));
  return std::make_unique<algebraic::NinePointSolver>(network);
}

}  // namespace gridsolve::multigrid
