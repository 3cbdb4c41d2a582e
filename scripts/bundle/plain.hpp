#pragma once

#include <vector>

#include "layouts/geometry.hpp"

namespace gridsolve {

// The textbook GPU Jacobi: one thread a point, straight from global memory, the edge held fixed.
// Sweeps the row-major field `u`, and returns the seconds that took on the GPU.
double plain_jacobi(std::vector<double>& u, Extent grid, Index sweeps);

}  // namespace gridsolve
