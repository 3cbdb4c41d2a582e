// When algebraic levels are worth their cost, and what they take.
#pragma once

#include "solvers/system.hpp"

namespace gridsolve::algebraic {

// The share of points at a corner of a sharp interface or of a hole, from a sample of a few percent of the
// grid.
double corner_share(const System& system);

// The most memory that make_algebraic_solver takes for a finest level of so many points, in bytes.
double solver_bytes(Index points);

}  // namespace gridsolve::algebraic
