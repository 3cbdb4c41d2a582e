// The default method.
#pragma once

#include "solvers/solve.hpp"

namespace gridsolve::multigrid {

// Carries on from `outcome`, and fills it in. It reaches the iterate only through the back end's executors.
void solve(const System& system, Backend& backend, const SolverSettings& settings, const Monitor& monitor,
           Outcome& outcome);

}  // namespace gridsolve::multigrid
