#include "solvers/cpu/choices.hpp"

#include <omp.h>

#include <algorithm>

#include "solvers/cpu/targets.hpp"

namespace gridsolve::cpu {
namespace {

constexpr int kMaxFuse = 128;
// The most stages that an automatic choice fuses. Beyond it, overlap costs more than the trips saved.
constexpr int kDeepest = 32;

// Blocks small enough to deal out evenly, in a shape that divides the grid as nearly as it can, as ragged
// blocks waste memory. Three rows stay in L1. Unfused sweeps do best with rows of about a page.
Extent choose_block(Extent grid, int threads, const BackendPlan& plan) {
  const Index fewest = plan.execution.fuse == 1 && !plan.multigrid
                           ? greater(grid.nx * element_bytes(plan.precision) / kLongRowBytes, 1)
                           : ceil_div(grid.nx, caches().l1 / (4 * Index{sizeof(double)}));
  const Index shared = lesser(round_up(fewest, threads), grid.nx / 256);
  const Index across =
      threads <= 2 && (fewest == 1 || plan.execution.fuse == 1) ? fewest : greater(fewest, shared);
  const Index width = round_up(ceil_div(grid.nx, across), kLineElements);
  const Index tallest = std::max<Index>(32, 4096 / width);
  return {width, std::clamp<Index>(grid.ny / (16 * threads), 1, tallest)};
}

int choose_fuse(const Topology& topology, const std::optional<Interior>& interior, Order order, int threads) {
  const int most = interior ? kDeepest : kDeepest / 2;
  // A slab shares as many rows with the one below as there are stages.
  if (order == Order::kLexicographic) return topology.y.size / threads >= 2 * most ? most : most / 2;
  // Each stage redoes one more row and column along the borders between threads.
  const double side = std::sqrt(static_cast<double>(topology.extent().count()) / threads);

  const int borders = std::min(threads - 1, 3);
  const int stages = borders == 0 ? most : std::clamp(static_cast<int>(side / (2 * borders)), 8, most);
  const auto stages_per_sweep = std::ssize(plan_pass(topology, order, 0, 1, 0, Norm::kResidual).stages);
  return std::max(2, static_cast<int>(stages / stages_per_sweep));
}

}  // namespace

ExecutionSettings choose_execution(const Topology& topology, const std::optional<Interior>& interior,
                                   const BackendPlan& plan) {
  ExecutionSettings chosen = plan.execution;
  const Order order = plan.relaxation.order;
  const int threads = chosen.threads.value_or(omp_get_max_threads());
  chosen.threads = threads;
  chosen.simd = find_simd_target(chosen.simd).name;
  chosen.block =
      Tiling(topology.extent(), chosen.block.value_or(choose_block(topology.extent(), threads, plan))).block;
  // With periodic y, the first row of a Gauss-Seidel sweep needs the last row of the sweep before.
  const bool fusible = !plan.multigrid && !(order == Order::kLexicographic && topology.y.periodic);
  chosen.fuse =
      fusible ? std::min(chosen.fuse.value_or(choose_fuse(topology, interior, order, threads)), kMaxFuse) : 1;
  return chosen;
}

std::vector<Rect> strips_of(Rect area, Index depth, const Topology& topology, Index element_bytes) {
  // The twelve rows that a band works on stay in L1. Whole lines for each lane make the transposition
  // aligned.
  const Index line = 64 / element_bytes, unit = line * line;
  const Index widest = std::max(caches().l1 / 12 / element_bytes / unit * unit, 4 * depth);
  std::vector<Rect> strips;
  for (Rect rest = area; !rest.empty(); rest.x0 = strips.back().x1) {
    const Rect read = grown(rest, depth, topology);
    // Cuts fall on cache lines, so that results can bypass the cache.
    const Index cut = greater((read.x0 + widest - depth) / line * line, rest.x0 + 1);
    strips.push_back({rest.x0, rest.y0, read.width() <= widest + widest / 8 ? rest.x1 : cut, rest.y1});
  }
  return strips;
}

Index slab_height(const Topology& topology, Index element_bytes, int threads) {
  constexpr Index kDiagonalsInL1 = 24;
  const Index tallest = caches().l1 / kDiagonalsInL1 / element_bytes;
  // Every thread gets the same number of slabs. The last stage lags the first, which adds rows.
  const Index rows = topology.y.size + kDeepest;
  const Index height = greater(ceil_div(rows, round_up(ceil_div(rows, tallest), threads)), kDeepest);
  // With periodic y the last row reads the first from memory, so they lie in different slabs.
  return topology.y.periodic ? std::min(height, topology.y.size - 1) : height;
}

}  // namespace gridsolve::cpu
