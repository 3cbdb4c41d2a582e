// Runs a functor of (x, y) at every point of a rectangle, on the GPU.
#pragma once

#include "solvers/cuda/launch.cuh"

namespace gridsolve::cuda {

inline constexpr int kPointThreads = 256;
inline constexpr Extent kPointBlock{64, kPointThreads / 64};

// How thread blocks cover a rectangle. A narrow one gets taller blocks, so that no lane idles.
struct Cover {
  explicit Cover(Rect rectangle) : area(rectangle) {
    while (threads.nx > 1 && threads.nx / 2 >= area.width()) threads = {threads.nx / 2, threads.ny * 2};
    while (threads.ny > 1 && threads.ny / 2 >= area.height()) threads = {threads.nx * 2, threads.ny / 2};
    across = ceil_div(area.width(), threads.nx);
    tiles = across * ceil_div(area.height(), threads.ny);
  }

  // Calls use(x, y) if this thread has a point in that tile.
  template <class Use>
  __device__ void point_of(unsigned tile, Use use) const {
    const int x = static_cast<int>(area.x0) + static_cast<int>(tile % across * blockDim.x + threadIdx.x);
    const int y = static_cast<int>(area.y0) + static_cast<int>(tile / across * blockDim.y + threadIdx.y);
    if (x < area.x1 && y < area.y1) use(x, y);
  }

  Rect area;
  Extent threads = kPointBlock;
  unsigned across;
  Index tiles;
};

template <class F>
__global__ void __launch_bounds__(kPointThreads) for_each_kernel(Cover cover, const __grid_constant__ F f) {
  cover.point_of(blockIdx.x, [&](Index x, Index y) { f(x, y); });
}

template <class F>
void for_each(Rect area, const F& f) {
  if (area.empty()) return;
  const Cover cover(area);
  launch(for_each_kernel<F>, cover.tiles, {cover.threads}, cover, f);
}

}  // namespace gridsolve::cuda
