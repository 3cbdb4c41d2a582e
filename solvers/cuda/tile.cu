// The unfused kernel: a thread block stages its tile and the halo in shared memory, and runs one stage.
// It moves 16 bytes a point in float64, 24 with a source array and 56 in the stored form.
#include "solvers/cuda/point.cuh"
#include "solvers/errors.hpp"

namespace gridsolve::cuda {
namespace {

// One load a thread would leave too few bytes in flight to fill the memory system.
constexpr int kRowsPerThread = 4;

template <class T, Form kForm>
__global__ void __launch_bounds__(kMostThreads)
    tile_kernel(const __grid_constant__ Equations<T> equations, Stage stage, Checks checks, int tiles_across,
                const T* from, T* to) {
  const Operator<T>& op = equations.op;
  const Tile tile(blockIdx.x % tiles_across, blockIdx.x / tiles_across, blockDim.x,
                  blockDim.y * kRowsPerThread, op.topology.x.size, 0, op.topology.y.size);
  const int pitch = blockDim.x + 2;
  T* const u = shared_memory<T>(kReduceBytes<double>) + pitch + 1;
  const int i = threadIdx.x, j = threadIdx.y * kRowsPerThread, x = tile.x0 + i, y = tile.y0 + j;
  const int rows = i < tile.width ? tile.height - j : 0;

  Index offset[kRowsPerThread] = {};
  T rhs[kRowsPerThread] = {};
#pragma unroll
  for (int k = 0; k < kRowsPerThread; ++k) {
    if (k >= rows) break;
    offset[k] = equations.at(x, y + k);
    start_copy(u + (j + k) * pitch + i, from + offset[k]);
    if (kForm != Form::kLaplace) rhs[k] = op.rhs != nullptr ? op.rhs[offset[k]] : op.interior.rhs;
  }
  tile.for_halo(equations, [&](int hi, int hj, Index p) { start_copy(u + hj * pitch + hi, from + p); });
  finish_copies();
  __syncthreads();

  T total = 0;
#pragma unroll
  for (int k = 0; k < kRowsPerThread; ++k) {
    if (k >= rows) break;
    Coefficients<T> c = op.interior;
    if constexpr (kForm == Form::kStored) c = op.at(x, y + k, equations.at);
    c.rhs = rhs[k];
    const auto point =
        visit_at<kForm>(x, y + k, stage, star_at(u + (j + k) * pitch + i, pitch), c, equations);
    if (stage.updates) to[offset[k]] = point.value;
    if (stage.check != Stage::kUnchecked && checks.area.contains(x, y + k)) {
      total = with_term(total, point.measure, checks.norm, equations);
    }
  }
  if (stage.check == Stage::kUnchecked) return;
  const double block_total = block_reduce<double>(total, Combine{checks.norm});
  if (thread_rank() == 0) checks.add(stage.check, blockIdx.x, block_total);
}

template <class T>
class TileKernel final : public StageKernel<T> {
 public:
  TileKernel(const Gpu& gpu, const Equations<T>& equations, Extent threads)
      : gpu_(gpu),
        equations_(equations),
        kernel_(with_form(equations.form, [](auto form) { return &tile_kernel<T, decltype(form)::value>; })) {
    const Extent tile{threads.nx, threads.ny * kRowsPerThread}, grid = equations.op.topology.extent();
    tiles_ = {ceil_div(grid.nx, tile.nx), ceil_div(grid.ny, tile.ny)};
    shape_ = {threads, kReduceBytes<double> + (tile.nx + 2) * (tile.ny + 2) * Index{sizeof(T)}};
    if (shape_.shared_bytes > gpu.shared_bytes_per_block) {
      throw InputError("cuda_threads: that shape needs more shared memory than this GPU has; make it wider");
    }
    allow_shared_memory(kernel_, gpu);
  }

  int most_stages() const override { return 1; }
  Index slots(int /*stages*/) override { return tiles_.count(); }
  Facts facts(int /*stages*/) const override { return kernel_facts("tile", kernel_, shape_, gpu_); }

  void run(std::span<const Stage> stages, const Checks& checks, const T* from, T* to) override {
    launch(kernel_, tiles_.count(), shape_, equations_, stages.front(), checks, tiles_.nx, from, to);
  }

 private:
  Gpu gpu_;
  Equations<T> equations_;
  void (*kernel_)(Equations<T>, Stage, Checks, int, const T*, T*);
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
  fold<double>(checks.partials, count, checks.slots, totals, Combine{checks.norm});
}

}  // namespace gridsolve::cuda
