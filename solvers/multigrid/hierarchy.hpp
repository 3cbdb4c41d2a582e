// The levels, and the V-cycle over them.
#pragma once

#include "solvers/multigrid/coarse_solver.hpp"
#include "solvers/multigrid/level.hpp"
#include "solvers/system.hpp"

namespace gridsolve::multigrid {

// A level of no more points than this is solved by elimination.
inline constexpr Index kDirectPoints = 160;

// Relaxation smooths only along strong links, so past this ratio only their direction is halved.
inline constexpr double kAnisotropic = 2;

template <class H>
class Hierarchy {
 public:
  // `anisotropy` is the typical conductance along x over that along y. Coarsening stops at the first level of
  // at most `coarsest_points`, which is left to a CoarseSolver.
  Hierarchy(Executor<H>& executor, const System& system, bool uniform, double anisotropy,
            Index coarsest_points);

  Executor<H>& executor() const { return executor_; }
  Index depth() const { return std::ssize(levels_); }
  // With those of the coarse solver, on the process that has it.
  Index levels() const { return depth() + (coarse_solver_ ? coarse_solver_->levels() - 1 : 0); }
  // The finest has no `rhs` or `z` until the iteration gives it some.
  Level<H>& level(Index index) { return levels_[index]; }

  // A cycle on a level approximates z = A^-1 rhs in three parts: a trip down, which hands the residual to the
  // next level; that level's cycle; and a trip up. On the coarsest the trips are empty.
  void add_descent(Index index, TripBuilder<H>& tasks) const;
  void solve_below(Index index);
  void add_ascent(Index index, TripBuilder<H>& tasks) const;

  // The points that one cycle relaxes, from that level down.
  Index updates(Index index) const;

 private:
  bool coarsest(Index index) const { return index + 1 == depth(); }
  std::span<H> transfer() { return {transfer_.data(), transfer_.data() + transfer_.size()}; }
  void prepare_coarsest();
  void solve_coarsest();

  Executor<H>& executor_;
  std::vector<Level<H>> levels_;
  std::unique_ptr<CoarseSolver> coarse_solver_;
  Buffer<H> transfer_;  // the coarsest level's values, on the host
};

}  // namespace gridsolve::multigrid
