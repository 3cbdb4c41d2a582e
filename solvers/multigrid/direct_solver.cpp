// Eliminates the points of a network one by one. Each pivot is the sum of the conductances and the leak that
// the point has left, so no digits cancel, and the last point of a floating part has a pivot of exactly zero.
#include <numeric>

#include "solvers/multigrid/coarse_solver.hpp"

namespace gridsolve::multigrid {
namespace {

class DirectSolver final : public CoarseSolver {
 public:
  explicit DirectSolver(const Network& network)
      : size_(network.leak.size()), shares_(size_), inverse_pivots_(size_), roots_(size_) {
    std::vector<double> links(size_ * size_), leak(network.leak.data(), network.leak.data() + size_);
    network.for_each_link(
        [&](Index p, Index q, double g) { links[lesser(p, q) * size_ + greater(p, q)] += g; });
    for (Index p = 0; p < size_; ++p) {
      const double* row = links.data() + p * size_;
      const double pivot = std::accumulate(row + p + 1, row + size_, leak[p]);
      if (!(pivot > 0)) continue;
      inverse_pivots_[p] = 1 / pivot;
      for (Index q = p + 1; q < size_; ++q) {
        if (row[q] == 0) continue;
        const double share = row[q] / pivot;
        shares_[p].push_back({q, share});
        leak[q] += share * leak[p];
        for (Index r = q + 1; r < size_; ++r) links[q * size_ + r] += share * row[r];
      }
    }
    for (Index p = size_ - 1; p >= 0; --p)
      roots_[p] = shares_[p].empty() ? p : roots_[shares_[p].front().point];
  }

  using CoarseSolver::solve;
  void solve(std::span<double> values) override {
    centre_floating_parts(values);
    for (Index p = 0; p < size_; ++p) {
      for (const auto [q, share] : shares_[p]) values[q] += share * values[p];
    }
    for (Index p = size_ - 1; p >= 0; --p) {
      values[p] *= inverse_pivots_[p];
      for (const auto [q, share] : shares_[p]) values[p] += share * values[q];
    }
    centre_floating_parts(values);
  }

 private:
  struct Share {
    Index point;
    double fraction;
  };

  // Otherwise rounding errors in their sources would make them drift.
  void centre_floating_parts(std::span<double> values) const {
    std::vector<double> sums(size_), counts(size_);
    for (Index p = 0; p < size_; ++p) sums[roots_[p]] += values[p], ++counts[roots_[p]];
    for (Index p = 0; p < size_; ++p) {
      if (inverse_pivots_[roots_[p]] == 0) values[p] -= sums[roots_[p]] / counts[roots_[p]];
    }
  }

  Index size_;
  std::vector<std::vector<Share>> shares_;  // of each point's flow, among its later neighbours
  std::vector<double> inverse_pivots_;
  std::vector<Index> roots_;  // the last point of each point's connected part
};

}  // namespace

std::unique_ptr<CoarseSolver> make_direct_solver(const Network& network) {
  return std::make_unique<DirectSolver>(network);
}

}  // namespace gridsolve::multigrid
