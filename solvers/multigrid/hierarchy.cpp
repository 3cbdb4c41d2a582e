#include "solvers/multigrid/hierarchy.hpp"

#include <algorithm>

#include "solvers/multigrid/coarsening.hpp"

namespace gridsolve::multigrid {
namespace {

// Each way. The finest level waits for memory anyway, and the small ones cost little.
int sweeps(Index level) { return level == 1 ? 1 : 2; }

// Groups of colours in the order of the way down, which ends on the cell centres. Those of a group lie in the
// same rows, and so need no lag between them.
std::vector<std::vector<Points>> colours_of(bool diagonals) {
  if (diagonals) return {{kEvenEven, kOddEven}, {kEvenOdd, kOddOdd}};
  return {{kBlack}, {kRed}};
}

}  // namespace

template <class H>
Hierarchy<H>::Hierarchy(Executor<H>& executor, const System& system, bool uniform, double anisotropy,
                        Index coarsest_points)
    : executor_(executor) {
  levels_.push_back(finest_level(executor, system, uniform));
  while (levels_.back().topology.extent().count() > coarsest_points) {
    Level<H>& fine = levels_.back();
    const auto [nx, ny] = fine.topology.extent();
    fine.halves_x = nx > 1 && (ny == 1 || !(anisotropy < 1 / kAnisotropic));
    fine.halves_y = ny > 1 && (nx == 1 || !(anisotropy > kAnisotropic));
    anisotropy *= (fine.halves_x ? 0.25 : 1) * (fine.halves_y ? 4 : 1);
    Level<H> coarse = coarsen(executor, fine);
    levels_.push_back(std::move(coarse));
  }
  for (Index index = 0; index + 1 < depth(); ++index) {
    Level<H>&fine = levels_[index], &coarse = levels_[index + 1];
    fine.residual = fine.keep(executor.allocate({.topology = fine.topology, .lifetime = 2}));
    coarse.rhs = coarse.keep(executor.allocate({coarse.topology}));
    coarse.z = coarse.keep(executor.allocate({coarse.topology}));
  }
  prepare_coarsest();
}

template <class H>
void Hierarchy<H>::add_descent(Index index, TripBuilder<H>& tasks) const {
  if (coarsest(index)) return;
  const Level<H>& level = levels_[index];
  const auto groups = colours_of(level.diagonals);
  const Points first = groups.front().front();
  tasks.fetch(level.rhs).fetch(level.z);
  tasks.add(Start<H>{{}, level.links.inverse, level.rhs, level.z}, first);
  tasks.add(Clear<H>{{}, level.z}, kAllPoints & ~first);
  for (int sweep = 0; sweep < sweeps(index); ++sweep) {
    for (const auto& group : groups) {
      tasks.then();
      for (const Points colour : group) {
        if (sweep > 0 || colour != first) tasks.relax(level.rhs, level.z, colour);
      }
    }
  }
  tasks.restrict_to(levels_[index + 1].rhs, level.rhs, level.z);
}

// The mirror image of the descent, which makes the cycle symmetric.
template <class H>
void Hierarchy<H>::add_ascent(Index index, TripBuilder<H>& tasks) const {
  if (coarsest(index)) return;
  const Level<H>& level = levels_[index];
  const auto groups = colours_of(level.diagonals);
  tasks.fetch(level.rhs).fetch(level.z);
  tasks.interpolate(levels_[index + 1].z, level.z, true);
  for (int sweep = 0; sweep < sweeps(index); ++sweep) {
    for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
      tasks.then();
      for (auto colour = group->rbegin(); colour != group->rend(); ++colour)
        tasks.relax(level.rhs, level.z, *colour);
    }
  }
}

template <class H>
void Hierarchy<H>::solve_below(Index index) {
  for (Index below = index + 1; below + 1 < depth(); ++below) {
    TripBuilder<H> descent(levels_[below]);
    add_descent(below, descent);
    executor_.run(descent.trip(), false);
  }
  solve_coarsest();
  for (Index below = depth() - 2; below > index; --below) {
    TripBuilder<H> ascent(levels_[below]);
    add_ascent(below, ascent);
    executor_.run(ascent.trip(), false);
  }
}

template <class H>
Index Hierarchy<H>::updates(Index index) const {
  if (coarsest(index)) return coarse_solver_ ? coarse_solver_->updates() : 0;
  return 2 * sweeps(index) * levels_[index].topology.extent().count() + updates(index + 1);
}

template <class H>
void Hierarchy<H>::prepare_coarsest() {
  const Level<H>& level = levels_.back();
  const Index points = level.topology.extent().count();
  transfer_ = Buffer<H>(executor_.hosts_coarsest() ? points : 0);
  const auto fetch = [&](const Plane<H>& plane) {
    executor_.read(plane, {0, level.topology.y.size}, transfer());
    Buffer<double> wide(transfer_.size());
#pragma omp parallel for if (points > kDirectPoints)
    for (Index p = 0; p < transfer_.size(); ++p) wide[p] = transfer_[p];
    return wide;
  };
  Network network{level.topology, fetch(level.links.east), fetch(level.links.north), fetch(level.links.leak)};
  if (level.diagonals) {
    network.rising = fetch(level.links.rising);
    network.falling = fetch(level.links.falling);
  }
  if (!executor_.hosts_coarsest()) return;
  coarse_solver_ =
      points <= kDirectPoints ? make_direct_solver(network) : make_algebraic_solver(std::move(network));
}

template <class H>
void Hierarchy<H>::solve_coarsest() {
  const Level<H>& level = levels_.back();
  const Rows rows{0, level.topology.y.size};
  executor_.read(level.rhs, rows, transfer());
  if (coarse_solver_) coarse_solver_->solve(transfer());
  executor_.write(level.z, rows, transfer());
}

template class Hierarchy<float>;
template class Hierarchy<double>;

}  // namespace gridsolve::multigrid
