#include "solvers/multigrid/algebraic/hierarchy.hpp"

#include "solvers/multigrid/algebraic/coarsening.hpp"

namespace gridsolve::algebraic {
namespace {

// Gauss-Seidel in a schedule's order. Each link is stored once, with the later of its two points.
class Smoother {
 public:
  Smoother(const Graph& graph, Schedule schedule)
      : schedule_(std::move(schedule)), inverse_diagonal_(graph.size()) {
    earlier_ = build_rows(graph.size(), 16, [&](Point first, Point last, RowWriter& writer) {
      for (Point i = first; i < last; ++i) {
        const Index place = schedule_.place(i);
        writer.write(i, graph.links.walk(i),
                     [&](Entry link) { return schedule_.place(link.column) < place; });
      }
    });
    double* const diagonal = inverse_diagonal_.data();
    schedule_.backwards([&](Point first, Point last) {
      for (Point i = last - 1; i >= first; --i) {
        double sum = diagonal[i] + graph.leak[i];
        for (const auto& [j, conductance] : earlier_[i]) {
          sum += conductance;
          diagonal[j] += conductance;
        }
        // A part with no anchor ends as one point with no equation.
        inverse_diagonal_[i] = sum > 0 ? 1 / sum : 0;
      }
    });
  }

  const SparseRows& links() const { return earlier_; }
  bool has_equation(Point i) const { return inverse_diagonal_[i] != 0; }

  // One sweep from zero. What is left of a point's equation is then the pull of its later neighbours.
  void forwards(const double* rhs, double* x, double* residual) const {
    schedule_.forwards([=, this](Point first, Point last) {
      for (Point i = first; i < last; ++i) {
        residual[i] = 0;
        relax<1>(i, rhs, x, residual);
      }
    });
  }

  // One sweep in the opposite order. The pull of later neighbours gathers in `rhs`.
  void backwards(double* rhs, double* x) const {
    schedule_.backwards([=, this](Point first, Point last) {
      for (Point i = last - 1; i >= first; --i) relax<-1>(i, rhs, x, rhs);
    });
  }

 private:
  template <int kDirection>
  void relax(Point i, const double* rhs, double* x, double* pull) const {
    const std::span<const Entry> links = earlier_.walk<kDirection>(i);
    for (const double* stream :
         {rhs, inverse_diagonal_.data(), +static_cast<const double*>(x), static_cast<const double*>(pull)})
      prefetch<8 * kDirection>(stream + i);
    if (kDirection < 0 && !links.empty()) {
      prefetch<-8>(x + links[0].column);
      prefetch<-8>(rhs + links[0].column);
    }
    double sum = rhs[i];
    for (const auto& [j, conductance] : links) sum += conductance * x[j];
    const double value = x[i] = sum * inverse_diagonal_[i];
    for (const auto& [j, conductance] : links) pull[j] += conductance * value;
  }

  Schedule schedule_;
  SparseRows earlier_;
  Buffer<double> inverse_diagonal_;
};

Index entry_count(const SparseRows& rows) {
  Index count = 0;
  for (Point i = 0; i < rows.size(); ++i) count += std::ssize(rows[i]);
  return count;
}

}  // namespace

struct Hierarchy::Level {
  Smoother smoother;
  Schedule interpolation_schedule;
  SparseRows restriction;
  Buffer<double> residual, coarse_rhs, coarse_x;
};

Hierarchy::Hierarchy(Graph graph) {
  while (graph.size() > 0) {
    const Point points = graph.size();
    Schedule schedule(graph.links, points, Schedule::Own::kColumn);
    Interpolation interpolation = interpolation_for(graph, schedule);
    SparseRows restriction = restriction_for(interpolation);
    Graph coarse = galerkin_product(restriction, graph, interpolation.weights);
    interpolation = {};  // memory peaks next
    levels_.push_back({Smoother(graph, std::move(schedule)),
                       Schedule(restriction, points, Schedule::Own::kNothing), std::move(restriction),
                       Buffer<double>(points), Buffer<double>(coarse.size()), Buffer<double>(coarse.size())});
    graph = std::move(coarse);
  }
  floating_ = find_floating_parts();
}

// Each shrinks to one coarse point with no equation, and consists of what interpolates from that point.
FloatingParts Hierarchy::find_floating_parts() const {
  Buffer<Point> part_of;
  Point parts = 0;
  for (auto depth = std::ssize(levels_) - 1; depth > 0; --depth) {
    const Smoother& smoother = levels_[depth].smoother;
    if (parts == 0) part_of = Buffer<Point>(smoother.links().size());
    for (Point i = 0; i < part_of.size(); ++i) {
      if (!smoother.has_equation(i)) part_of[i] = ++parts;
    }
    if (parts == 0) continue;
    const Level& above = levels_[depth - 1];
    Buffer<Point> finer(above.smoother.links().size());
    above.interpolation_schedule.forwards([&](Point first, Point last) {
      for (Point row = first; row < last; ++row) {
        for (const Entry weight : above.restriction.walk(row)) finer[weight.column] = part_of[row];
      }
    });
    part_of = std::move(finer);
  }
  return parts == 0 ? FloatingParts() : FloatingParts(part_of, parts);
}

Hierarchy::~Hierarchy() = default;

void Hierarchy::cycle(double* rhs, double* correction) {
  floating_.centre(rhs);
  cycle_from(0, rhs, correction);
  floating_.centre(correction);
}

void Hierarchy::cycle_from(std::size_t depth, double* rhs, double* x) {
  if (depth == levels_.size()) return;
  Level& level = levels_[depth];
  level.smoother.forwards(rhs, x, level.residual.data());
  for_ranges(level.restriction.size(), 1, [&](Point first, Point last) {
    for (Point row = first; row < last; ++row) {
      double sum = 0;
      prefetch<16>(&level.residual[level.restriction[row].back().column]);
      for (const auto& [i, weight] : level.restriction.walk(row)) sum += weight * level.residual[i];
      level.coarse_rhs[row] = sum;
    }
  });
  cycle_from(depth + 1, level.coarse_rhs.data(), level.coarse_x.data());
  level.interpolation_schedule.forwards([&](Point first, Point last) {
    for (Point row = first; row < last; ++row) {
      prefetch<16>(&x[level.restriction[row].back().column]);
      const double value = level.coarse_x[row];
      for (const auto& [i, weight] : level.restriction.walk(row)) x[i] += weight * value;
    }
  });
  level.smoother.backwards(rhs, x);
}

std::vector<Hierarchy::Size> Hierarchy::sizes() const {
  std::vector<Size> sizes;
  sizes.reserve(levels_.size());
  for (const Level& level : levels_) {
    sizes.push_back(
        {level.residual.size(), entry_count(level.smoother.links()), entry_count(level.restriction)});
  }
  return sizes;
}

}  // namespace gridsolve::algebraic
