// The rates that this machine reaches on the simplest loops, which no solver can pass.
#pragma once

#include "solvers/facts.hpp"

namespace gridsolve {

// Measures memory_gb_per_s, l3_gb_per_s, l2_gb_per_s, gflops_float64 and gflops_float32, and says on how many
// `threads`.
Facts measure_ceilings(int threads);

}  // namespace gridsolve
