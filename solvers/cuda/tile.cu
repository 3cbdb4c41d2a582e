// The unfused kernel: a thread block stages its tile and the halo in shared memory, and runs one stage.
// It moves 16 bytes a point in float64, 24 with a source array and 56 in the stored form.
#include <algorithm>

#include "solvers/cuda/point.cuh"
#include "solvers/errors.hpp"

namespace gridsolve::cuda {
namespace {

// Climbs a column of the grid, and divides only when it enters another block of the layout.
struct Climber {
  int x, y, rows_left = 0;
  Index offset = 0;

  __device__ Index next(const Locator& at) {
    if (rows_left == 0) {
      rows_left = at.rows_left_in_block(y);
      offset = at(x, y);
    } else {
      offset += at.row_stride;
    }
    --rows_left;
    ++y;
    return offset;
  }
};

template <class T, Form kForm>
__global__ void __launch_bounds__(kMostThreads, 1)
    tile_kernel(const __grid_constant__ Equations<T> equations, Stage stage, Checks checks, int tiles_across,
                int rows_per_thread, const T* from, T* to) {
  const Operator<T>& op = equations.op;
  const int full_height = blockDim.y * rows_per_thread, pitch = blockDim.x + 2;
  const Tile tile(blockIdx.x % tiles_across, blockIdx.x / tiles_across, blockDim.x, full_height,
                  op.topology.x.size, 0, op.topology.y.size);
  const int i = threadIdx.x, j = threadIdx.y * rows_per_thread, x = tile.x0 + i, y = tile.y0 + j;
  const int rows = i < tile.width ? min(rows_per_thread, tile.height - j) : 0;
  T* const origin = shared_memory<T>(kReduceBytes) + pitch + 1;
  T* const u = origin + j * pitch + i;
  // A source array is staged too. The stored form has enough loads in flight without that.
  T* const rhs = u + (full_height + 1) * pitch;
  const bool has_source = kForm != Form::kLaplace && kForm != Form::kStored && op.rhs != nullptr;

  Climber source{x, y}, target{x, y};
#pragma unroll 1
  for (int k = 0; k < rows; ++k) {
    const Index p = source.next(equations.at);
    start_copy(u + k * pitch, from + p);
    if (has_source) start_copy(rhs + k * pitch, op.rhs + p);
  }
  tile.for_halo(equations, [&](int hi, int hj, Index p) { start_copy(origin + hj * pitch + hi, from + p); });
  finish_copies();
  __syncthreads();

  const auto coefficients = [&](int k) {
    if (kForm == Form::kStored) return op.at(x, y + k, equations.at);
    Coefficients<T> c = op.interior;
    if (has_source) c.rhs = rhs[k * pitch];
    return c;
  };
  // Most tiles need no test at each point. With the tests, instructions would limit the rate before memory.
  if (stage.updates && stage.check == Stage::kUnchecked &&
      regular(op.topology.x, kForm, tile.x0, tile.x0 + tile.width - 1) &&
      regular(op.topology.y, kForm, tile.y0, tile.y0 + tile.height - 1)) {
#pragma unroll 1
    for (int k = 0; k < rows; ++k) {
      const Star<T> star = star_at(u + k * pitch, pitch);
      const bool its_turn = stage.colour == Stage::kEveryColour || stage.colour == ((x + y + k) & 1);
      to[target.next(equations.at)] =
          its_turn ? stencil::relaxed<kForm>(star, coefficients(k), equations.omega) : star.centre;
    }
    return;
  }

  T total = 0;
#pragma unroll 1
  for (int k = 0; k < rows; ++k) {
    const auto point =
        visit_at<kForm>(x, y + k, stage, star_at(u + k * pitch, pitch), coefficients(k), equations);
    if (stage.updates) to[target.next(equations.at)] = point.value;
    if (checks.area.contains(x, y + k)) total = with_term(total, point.measure, checks.norm, equations);
  }
  if (stage.check == Stage::kUnchecked) return;
  const double block_total = block_reduce(total, Combine{checks.norm});
  if (thread_rank() == 0) checks.add(stage.check, blockIdx.x, block_total);
}

template <class T>
class TileKernel final : public StageKernel<T> {
 public:
  TileKernel(const Gpu& gpu, const Equations<T>& equations, Extent threads)
      : gpu_(gpu),
        equations_(equations),
        kernel_(with_form(equations.form, [](auto form) { return &tile_kernel<T, decltype(form)::value>; })) {
    // One load a thread would leave too few bytes in flight to fill the memory system.
    rows_per_thread_ = std::clamp<Index>(lesser(64 / threads.ny, 4096 / threads.count()), 1, 8);
    const Extent tile{threads.nx, threads.ny * rows_per_thread_}, grid = equations.op.topology.extent();
    const Index planes = plane_count(equations.op) == 1 ? 2 : 1;
    tiles_ = {ceil_div(grid.nx, tile.nx), ceil_div(grid.ny, tile.ny)};
    shape_ = {threads, kReduceBytes + planes * (tile.nx + 2) * (tile.ny + 2) * Index{sizeof(T)}};
    if (shape_.shared_bytes > gpu.shared_bytes_per_block) {
      throw InputError("execution.cuda_threads: that shape needs more shared memory than this GPU has");
    }
    allow_shared_memory(kernel_, gpu);
  }

  int most_stages() const override { return 1; }
  Index slots(int /*stages*/) override { return tiles_.count(); }
  Facts facts(int /*stages*/) const override { return kernel_facts("tile", kernel_, shape_, gpu_); }

  void run(std::span<const Stage> stages, const Checks& checks, const T* from, T* to) override {
    launch(kernel_, tiles_.count(), shape_, equations_, stages.front(), checks, tiles_.nx, rows_per_thread_,
           from, to);
  }

 private:
  Gpu gpu_;
  Equations<T> equations_;
  void (*kernel_)(Equations<T>, Stage, Checks, int, int, const T*, T*);
  int rows_per_thread_;
  Extent tiles_;
  LaunchShape shape_;
};

}  // namespace

template <class T>
std::unique_ptr<StageKernel<T>> make_tile_kernel(const Gpu& gpu, const Equations<T>& equations,
                                                 Extent threads) {
  return std::make_unique<TileKernel<T>>(gpu, equations, threads);
}

template std::unique_ptr<StageKernel<float>> make_tile_kernel(const Gpu&, const Equations<float>&, Extent);
template std::unique_ptr<StageKernel<double>> make_tile_kernel(const Gpu&, const Equations<double>&, Extent);

void fold_checks(const Checks& checks, int count, double* totals) {
  fold(checks.partials, count, checks.slots, totals, Combine{checks.norm});
}

}  // namespace gridsolve::cuda
