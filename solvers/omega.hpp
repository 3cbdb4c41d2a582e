#pragma once

#include "solvers/system.hpp"

namespace gridsolve {

// The over-relaxation under which SOR converges fastest (Young, 1954). It is exact for a uniform problem with
// one condition along each edge, and otherwise an estimate. It does not depend on the number of threads.
double optimal_omega(const System& system);

}  // namespace gridsolve
