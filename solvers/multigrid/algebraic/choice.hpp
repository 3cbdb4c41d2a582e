// When algebraic levels are worth their cost, and what they take.
#pragma once

#include "solvers/system.hpp"

namespace gridsolve::algebraic {

// Whether phases or holes are mixed on so fine a scale that structured coarse grids are sure to fail. It
// looks at a few percent of the grid.
bool finely_divided(const System& system);

// What make_algebraic_solver takes at its peak on the finest level. The hardest media that were tried need
// less.
inline constexpr double kBytesPerPoint = 160;

}  // namespace gridsolve::algebraic
