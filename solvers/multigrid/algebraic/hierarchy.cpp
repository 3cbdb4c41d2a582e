#include "solvers/multigrid/algebraic/hierarchy.hpp"

#include "solvers/multigrid/algebraic/coarsening.hpp"
#include "solvers/multigrid/algebraic/smoother.hpp"

namespace gridsolve::algebraic {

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
    if (parts == 0) part_of = Buffer<Point>(smoother.size());
    for (Point i = 0; i < part_of.size(); ++i) {
      if (!smoother.has_equation(i)) part_of[i] = ++parts;
    }
    if (parts == 0) continue;
    const Level& above = levels_[depth - 1];
    Buffer<Point> finer(above.smoother.size());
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

Index Hierarchy::depth() const { return std::ssize(levels_); }

Index Hierarchy::updates() const {
  Index count = 0;
  for (const Level& level : levels_) count += 2 * level.smoother.size();
  return count;
}

}  // namespace gridsolve::algebraic
