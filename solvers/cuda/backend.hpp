// What the rest of the program sees of CUDA. It needs no CUDA header, and links with or without the Toolkit.
#pragma once

#include <memory>
#include <vector>

#include "solvers/backend.hpp"

namespace gridsolve::cuda {

// Throws MachineError, saying which, without CUDA support, a driver, a device or enough device memory.
std::unique_ptr<Backend> make_backend(const System& system, const BackendPlan& plan);

// Makes this thread use GPU `index`, modulo their number. Throws as make_backend does.
void choose_device(int index);

// One entry a GPU, with its measured ceilings; none without CUDA support, a driver or a device.
std::vector<Facts> list_gpus();

}  // namespace gridsolve::cuda
