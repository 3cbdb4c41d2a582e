// Which kind of multigrid to try first, and which next if that is slow.
#pragma once

#include <optional>

#include "solvers/multigrid/iteration.hpp"

namespace gridsolve::multigrid {

Strategy first_strategy(const System& system, bool uniform, const Scales& scales);

// The next dearer and more robust one, if there is any.
std::optional<Strategy> next_strategy(const System& system, Strategy slow);

// "structured", "algebraic", or "structured+algebraic" where only the coarse levels are algebraic.
const char* hierarchy_name(const System& system, const Strategy& strategy);

// What the first strategy adds to the back end's own arrays, in bytes.
double hierarchy_bytes(const Topology& topology, const std::optional<Interior>& interior, int threads);

// What the structured levels of this strategy take, if that is more than hierarchy_bytes foresaw; otherwise
// 0.
double unforeseen_bytes(const System& system, const Strategy& strategy, double anisotropy);

// The host memory that a wholly algebraic strategy takes beyond the back end's own arrays; otherwise 0.
double algebraic_bytes(const System& system, const Strategy& strategy);

}  // namespace gridsolve::multigrid
