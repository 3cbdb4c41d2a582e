// Jacobi, Gauss-Seidel, red-black and SOR: passes of sweeps until the stopping test is met.
#pragma once

#include "solvers/solve.hpp"

namespace gridsolve {

// Rare enough to cost little, and a multiple of every automatic fuse depth.
inline constexpr Index kDefaultCheckEvery = 64;

// The order and omega of the method. Throws InputError for an omega that cannot converge.
Relaxation relaxation_for(const System& system, const SolverSettings& settings);

// Carries on from `outcome`, and fills in all of it but the residual.
void relax(const System& system, Backend& backend, const SolverSettings& settings, const Monitor& monitor,
           Outcome& outcome);

}  // namespace gridsolve
