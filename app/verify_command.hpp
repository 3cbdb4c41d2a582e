#pragma once

#include "solvers/settings.hpp"

namespace gridsolve {

// Holds every layout, method and precision against the reference. Returns 0, or 1 after a mismatch.
// `quick` takes a sample, for running under a slow checker.
int verify_command(BackendKind backend, bool quick);

}  // namespace gridsolve
