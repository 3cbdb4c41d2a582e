#pragma once

#include "app/job.hpp"

namespace gridsolve {

// Solves one problem and writes one file. Returns the exit status, or throws InputError or MachineError.
int run_command(RunOptions options);

}  // namespace gridsolve
