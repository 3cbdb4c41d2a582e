// Builds the operators of the levels.
#pragma once

#include "solvers/multigrid/level.hpp"
#include "solvers/system.hpp"

namespace gridsolve::multigrid {

// The system's own equations, for a correction. `uniform`: the back end keeps no coefficient arrays.
template <class H>
Level<H> finest_level(Executor<H>& executor, const System& system, bool uniform);

// Finds the interpolation to `fine`, along the axes that it halves, and the Galerkin operator that follows.
template <class H>
Level<H> coarsen(Executor<H>& executor, Level<H>& fine);

}  // namespace gridsolve::multigrid
