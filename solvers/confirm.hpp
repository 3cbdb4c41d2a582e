#pragma once

#include "solvers/solve.hpp"

namespace gridsolve {

// Withdraws a `converged` status unless the host, from the system itself and in double precision, finds a
// residual as small as was reported and asked for. It guards against a faulty device or kernel.
void confirm_on_host(const System& system, const Backend& backend, const SolverSettings& settings,
                     Outcome& outcome);

}  // namespace gridsolve
