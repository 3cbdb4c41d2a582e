// `run --tune`.
#pragma once

#include "app/job.hpp"

namespace gridsolve {

// The plan with the fastest values found for the execution settings that the user left open. Prints the flags
// that give them.
BackendPlan tuned(const Job& job, const System& system, BackendPlan plan);

}  // namespace gridsolve
