#pragma once

#include <stdexcept>

namespace gridsolve {

// The user has to change the input. Exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The machine failed: disk, memory, no GPU. Exit status 1.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gridsolve
