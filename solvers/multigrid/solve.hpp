// The default method.
#pragma once

#include "solvers/solve.hpp"

namespace gridsolve::multigrid {

// Carries on from `outcome`, and fills it in. It reaches the iterate only through the back end's executors.
void solve(const System& system, Backend& backend, const SolverSettings& settings, const Monitor& monitor,
           Outcome& outcome);

// A back end that spans several processes. It has each of them run solve() on its own part.
class Collective {
 public:
  virtual ~Collective() = default;
  virtual void solve(const SolverSettings& settings, const Monitor& monitor, Outcome& outcome) = 0;
};

}  // namespace gridsolve::multigrid
