// Gauss-Seidel with the result of the serial loop. A point needs its west and south neighbours done, so an
// anti-diagonal is parallel: of points within a tile, and of tiles within the grid. One launch takes one
// diagonal of tiles for each stage of the pass, the later stages following behind the earlier ones.
#include <algorithm>

#include "solvers/cuda/point.cuh"

namespace gridsolve::cuda {
namespace {

constexpr int kMostStages = 2 * kDeepestFuse;  // a whole pass, with a residual after each sweep
// A diagonal steps by kPitch - 1, which is odd, so its points lie in different banks.
constexpr int kPitch = kWarp + 2, kPlaneSize = kPitch * kPitch;

struct Wave {
  Extent tile, tiles;
  Index first_row;  // of tiles: those that the pass takes start here
  int first_stage;  // the place of stages[0] in the pass
  Index lag;        // diagonals from one stage to the next
  Index diagonal;   // of stages[0]
  Stage stages[kMostStages];
};

template <class T, Form kForm>
__global__ void __launch_bounds__(kWarp, 1)
    wavefront_kernel(const __grid_constant__ Equations<T> equations, const __grid_constant__ Wave wave,
                     Checks checks, T* field) {
  const int longest = lesser(wave.tiles.nx, wave.tiles.ny), level = blockIdx.x / longest, lane = threadIdx.x;
  const Index diagonal = wave.diagonal - level * wave.lag;
  const Index row = greater(0, diagonal - (wave.tiles.nx - 1)) + blockIdx.x % longest;
  if (row > diagonal || row >= wave.tiles.ny) return;
  const auto [nx, ny] = equations.op.topology.extent();
  const int behind = wave.first_stage + level, end_y = checks.area.y1 == ny ? ny : checks.area.y1 - behind;
  const Tile tile(diagonal - row, wave.first_row + row, wave.tile.nx, wave.tile.ny, nx,
                  checks.area.y0 - behind, end_y);
  if (tile.height <= 0) return;
  const Stage stage = wave.stages[level];

  T* const u = shared_memory<T>() + kPitch + 1;
  T* const planes = u + kPlaneSize;
  const auto fetch = [&](int i, int j, Index offset) {
    start_copy(u + j * kPitch + i, field + offset);
    start_copying_coefficients<kForm>(planes + j * kPitch + i, kPlaneSize, equations.op, offset);
  };
  const int rows = lane < tile.width ? tile.height : 0;
  for (int j = 0; j < rows; ++j) fetch(lane, j, equations.at(tile.x0 + lane, tile.y0 + j));
  tile.for_halo(equations, fetch);
  finish_copies();

  // Each lane climbs its own column, one step behind the lane to its west.
  T total = 0;
  for (int step = 0; step < tile.width + tile.height - 1; ++step) {
    __syncwarp();
    const int j = step - lane, p = j * kPitch + lane;
    if (j < 0 || j >= rows) continue;
    const auto c =
        copied_coefficients<kForm>(planes + p, planes + p - 1, planes + p - kPitch, kPlaneSize, equations.op);
    const auto point =
        visit_at<kForm>(tile.x0 + lane, tile.y0 + j, stage, star_at(u + p, kPitch), c, equations);
    u[p] = point.value;
    if (stage.check != Stage::kUnchecked) total = with_term(total, point.measure, checks.norm, equations);
  }

  if (stage.updates) {
    for (int j = 0; j < rows; ++j) field[equations.at(tile.x0 + lane, tile.y0 + j)] = u[j * kPitch + lane];
  }
  if (stage.check == Stage::kUnchecked) return;
  const double tile_total = warp_reduce(total, Combine{checks.norm});
  if (lane == 0) checks.add(stage.check, row, tile_total);
}

// The last point of a ring must see the first one's new value, so a ring takes at least two tiles.
Index tile_side(Axis axis) { return axis.periodic ? lesser(kWarp, ceil_div(axis.size, 2)) : kWarp; }

template <class T>
class WavefrontKernel final : public StageKernel<T> {
 public:
  WavefrontKernel(const Gpu& gpu, const Equations<T>& equations)
      : gpu_(gpu),
        equations_(equations),
        kernel_(
            with_form(equations.form, [](auto form) { return &wavefront_kernel<T, decltype(form)::value>; })),
        shape_{{kWarp, 1}, (1 + plane_count(equations.op)) * kPlaneSize * Index{sizeof(T)}} {
    const auto [x, y] = equations.op.topology;
    wave_.tile = {tile_side(x), tile_side(y)};
    wave_.tiles = {ceil_div(x.size, wave_.tile.nx), ceil_div(y.size, wave_.tile.ny)};
    // A tile waits for all its neighbours to finish the stage before, those across a periodic edge too.
    wave_.lag = std::max({Index{2}, x.periodic ? wave_.tiles.nx : 0, y.periodic ? wave_.tiles.ny : 0});
    allow_shared_memory(kernel_, gpu);
  }

  int most_stages() const override { return kMostStages; }
  Index slots(int /*stages*/) override { return wave_.tiles.ny; }
  bool in_place() const override { return true; }
  Facts facts(int /*stages*/) const override { return kernel_facts("wavefront", kernel_, shape_, gpu_); }

  void run(std::span<const Stage> stages, const Checks& checks, const T* /*from*/, T* to) override {
    const Index last_stage = std::ssize(stages) - 1;
    Wave wave = wave_;
    wave.first_row = greater(0, checks.area.y0 - last_stage) / wave.tile.ny;
    wave.tiles.ny = ceil_div(checks.area.y1, wave.tile.ny) - wave.first_row;
    const Index last_diagonal = wave.tiles.nx + wave.tiles.ny - 2;
    for (Index step = 0; step <= last_diagonal + last_stage * wave.lag; ++step) {
      const Index first = ceil_div(greater(0, step - last_diagonal), wave.lag);
      const Index count = lesser(step / wave.lag, last_stage) - first + 1;
      if (count == 0) continue;
      std::copy_n(stages.begin() + first, count, wave.stages);
      wave.first_stage = first;
      wave.diagonal = step - first * wave.lag;
      launch(kernel_, count * lesser(wave.tiles.nx, wave.tiles.ny), shape_, equations_, wave, checks, to);
    }
  }

 private:
  Gpu gpu_;
  Equations<T> equations_;
  void (*kernel_)(Equations<T>, Wave, Checks, T*);
  LaunchShape shape_;
  Wave wave_{};
};

}  // namespace

template <class T>
std::unique_ptr<StageKernel<T>> make_wavefront_kernel(const Gpu& gpu, const Equations<T>& equations) {
  return std::make_unique<WavefrontKernel<T>>(gpu, equations);
}

template std::unique_ptr<StageKernel<float>> make_wavefront_kernel(const Gpu&, const Equations<float>&);
template std::unique_ptr<StageKernel<double>> make_wavefront_kernel(const Gpu&, const Equations<double>&);

}  // namespace gridsolve::cuda
