// Follows the repetition in a uniform problem from level to level.
#pragma once

#include "solvers/multigrid/level.hpp"
#include "solvers/system.hpp"

namespace gridsolve::multigrid {

// Of the finest level of a system that has an interior.
Repeats find_repeats(const System& system);

Repeats coarser(const Repeats& fine, bool halves_x, bool halves_y);

// The rows that repeat no other.
std::vector<Rows> distinct_rows(const Repeats& repeats, Index ny);

// For PlaneSpec::slots.
std::vector<Index> shared_slots(const Repeats& repeats, Index ny);

}  // namespace gridsolve::multigrid
