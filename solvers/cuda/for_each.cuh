// Runs a functor of (x, y) at every point of a rectangle, on the GPU.
#pragma once

#include "solvers/cuda/launch.cuh"
#include "solvers/cuda/locator.hpp"

namespace gridsolve::cuda {

inline constexpr int kPointThreads = 256;
inline constexpr Extent kPointBlock{64, kPointThreads / 64};

// How thread blocks cover a rectangle with tiles.
class Cover {
 public:
  explicit Cover(Rect area) : x0_(area.x0), y0_(area.y0), x1_(area.x1), y1_(area.y1) {
    // Blocks take the shape of a thin rectangle, so that no lane idles.
    while (threads.nx > 1 && threads.nx / 2 >= area.width()) threads = {threads.nx / 2, threads.ny * 2};
    while (threads.ny > 1 && threads.ny / 2 >= area.height()) threads = {threads.nx * 2, threads.ny / 2};
    // Where there is work for every multiprocessor anyway, a thread spreads its set-up over several points.
    rows_per_thread_ = lesser(ceil_div(area.count(), 1 << 18), 8);
    across_ = ceil_div(area.width(), threads.nx);
    tile_row_ = Divider(across_);
    tiles = across_ * ceil_div(area.height(), threads.ny * rows_per_thread_);
  }

  // This thread's points in a tile: column x, and rows from y to end_y in steps of blockDim.y. That step is
  // even wherever there is more than one row.
  struct Column {
    int x, y, end_y;
  };

  __device__ Column column_of(int tile) const {
    const int row = tile_row_(tile), x = x0_ + (tile - row * across_) * blockDim.x + threadIdx.x;
    const int height = blockDim.y * rows_per_thread_, bottom = y0_ + row * height;
    return {x, bottom + static_cast<int>(threadIdx.y), x < x1_ ? min(bottom + height, y1_) : bottom};
  }

  Extent threads = kPointBlock;
  Index tiles;

 private:
  int x0_, y0_, x1_, y1_, rows_per_thread_, across_;
  Divider tile_row_;
};

template <class F>
__global__ void __launch_bounds__(kPointThreads, 1)
    for_each_kernel(Cover cover, const __grid_constant__ F f) {
  const Cover::Column column = cover.column_of(blockIdx.x);
#pragma unroll 1
  for (int y = column.y; y < column.end_y; y += blockDim.y) f(column.x, y);
}

template <class F>
void for_each(Rect area, const F& f) {
  if (area.empty()) return;
  const Cover cover(area);
  launch(for_each_kernel<F>, cover.tiles, {cover.threads}, cover, f);
}

}  // namespace gridsolve::cuda
