#pragma once

#include <cuda_runtime.h>

namespace gridsolve::emulation {

inline constexpr std::size_t kMostSharedBytes = 228 << 10;
inline constexpr int kPoison = 0xff;  // a NaN in either precision

// Calls thread() once for each thread of each block. It aborts if they meet at barriers as CUDA forbids.
void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

}  // namespace gridsolve::emulation
