#pragma once

#include <string>

namespace gridsolve {

// Measures this machine and prints it, as "text" or "json". Returns the exit status.
int machine_command(const std::string& format);

}  // namespace gridsolve
