#include "scripts/bundle/plain.hpp"

#include "solvers/cuda/launch.cuh"

namespace gridsolve {
namespace {

__global__ void plain_kernel(const double* __restrict__ u, double* __restrict__ next, int nx, int ny,
                             int across) {
  const int x = blockIdx.x % across * blockDim.x + threadIdx.x,
            y = blockIdx.x / across * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= nx - 1 || y >= ny - 1) return;
  const Index p = Index{y} * nx + x;
  next[p] = ((u[p - 1] + u[p - nx]) + (u[p + nx] + u[p + 1])) * 0.25;
}

}  // namespace

double plain_jacobi(std::vector<double>& u, Extent grid, Index sweeps) {
  constexpr Extent kThreads{32, 8};
  const Extent blocks{ceil_div(grid.nx, kThreads.nx), ceil_div(grid.ny, kThreads.ny)};
  cuda::DeviceArray<double> now(u), next(u);
  cuda::DeviceClock clock;
  for (Index sweep = 0; sweep < sweeps; ++sweep) {
    cuda::launch(plain_kernel, blocks.count(), {kThreads}, now.data(), next.data(), grid.nx, grid.ny,
                 blocks.nx);
    std::swap(now, next);
  }
  const double seconds = clock.read();
  cuda::download(u.data(), now.data(), grid.count());
  return seconds;
}

}  // namespace gridsolve
