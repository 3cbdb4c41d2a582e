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
// blocks waste memory. Three rows stay in L1. Unfused sweeps do best with rows of about two pages.
Extent choose_block(Extent grid, int threads, const BackendPlan& plan) {
  const Index fewest = plan.execution.fuse == 1 && !plan.multigrid
                           ? greater(grid.nx * element_bytes(plan.precision) / (2 * kLongRowBytes), 1)
                           : ceil_div(grid.nx, caches().l1 / (4 * Index{sizeof(double)}));
  const Index shared = lesser(round_up(fewest, threads), grid.nx / 256);
  const Index across =
      threads <= 2 && (fewest == 1 || plan.execution.fuse == 1) ? fewest : greater(fewest, shared);
  const Index width = round_up(ceil_div(grid.nx, across), kLineElements);
  const Index tallest = std::max<Index>(32, 4096 / width);
  return {width, std::clamp<Index>(grid.ny / (16 * threads), 1, tallest)};
}

int choose_fuse(const Topology& topology, const std::optional<Interior>& interior, Order order, int threads) {
  if (order == Order::kLexicographic) return kDeepest;
  const int most = interior ? kDeepest : kDeepest / 2;
  // Each stage redoes one more row and column along the borders between threads.
  const double side = std::sqrt(static_cast<double>(topology.extent().count()) / threads);

  const int borders = std::min(threads - 1, 3);
  const int stages = borders == 0 ? most : std::clamp(static_cast<int>(side / (2 * borders)), 8, most);
  return order == Order::kSimultaneous ? stages : stages / 2;
}

}  // namespace

ExecutionSettings choose_execution(const Topology& topology, const std::optional<Interior>& interior,
                                   const BackendPlan& plan) {
  ExecutionSettings chosen = plan.execution;
  const Order order = plan.relaxation.order;
  const int threads = chosen.threads.value_or(omp_get_max_threads());
  chosen.threads = threads;
  chosen.simd = find_simd_target(chosen.simd).name;
  // Multigrid deals out rows, not blocks, and its rounding follows their shape.
  const int sharers = plan.multigrid ? 1 : threads;
  chosen.block =
      Tiling(topology.extent(), chosen.block.value_or(choose_block(topology.extent(), sharers, plan))).block;
  // With periodic y, the first row of a Gauss-Seidel sweep needs the last row of the sweep before.
  const bool fusible = !plan.multigrid && !(order == Order::kLexicographic && topology.y.periodic);
  chosen.fuse =
      fusible ? std::min(chosen.fuse.value_or(choose_fuse(topology, interior, order, threads)), kMaxFuse) : 1;
  return chosen;
}

std::vector<Rect> fused_strips(Rect area, const Skew& skew, Index element_bytes) {
  // The twelve rows that a band works on stay in L1. Whole lines for each lane make the transposition
  // aligned.
  const Index line = 64 / element_bytes, unit = line * line, depth = skew.depth;
  const Index widest = std::max(caches().l1 / 12 / element_bytes / unit * unit, 4 * depth);
  std::vector<Rect> strips;
  for (Rect rest = area; !rest.empty(); rest.x0 = strips.back().x1) {
    const Rect read = skew.read_for(rest);
    // Cuts fall on cache lines, so that results can bypass the cache.
    const Index cut = greater((read.x0 + widest - depth) / line * line, rest.x0 + 1);
    strips.push_back({rest.x0, rest.y0, read.width() <= widest + widest / 8 ? rest.x1 : cut, rest.y1});
  }
  return strips;
}

SlabShape slab_shape(const Topology& topology, Index depth, bool stored, int threads) {
  // With periodic x a row's next sweep starts from its last point. A shallow pass would leave lanes empty.
  if (topology.x.periodic || depth < 4) {
    // Short chunks would be mostly corners. With only one, a lone stage has nothing to share out.
    const Index chunks = threads == 1 ? 1 : std::clamp<Index>(topology.x.size / 96, 1, 2 * threads);
    return {chunks == 1 && depth == 1 ? topology.y.size : kSerialRows, ceil_div(topology.x.size, chunks),
            false};
  }
  // The front crosses two lines of each parity in each row of each array, and stays in L1 with room to spare.
  const Index tallest = greater(caches().l1 * 5 / 6 / (4 * 64 * (stored ? 7 : 2)), 16);
  // Every thread gets the same number of slabs. The last stage lags the first, which adds rows.
  const Index rows = topology.y.size + depth - 1, slabs = ceil_div(rows, tallest);
  const bool small = rows <= tallest * 5 / 4 && topology.x.size < 2048;
  // Long rows suit memory, but a thread can start only when the one below has finished a chunk. A chunk
  // of all arrays stays in L2.
  const Index chunk = std::clamp<Index>(topology.x.size / (4 * threads) / 32 * 32, 32, stored ? 128 : 256);
  return {ceil_div(rows, small ? 1 : round_up(slabs, std::clamp<Index>(rows / 16, 1, threads))), chunk, true};
}

int passes_in_flight(const Topology& topology, Index depth, bool stored, int threads) {
  const SlabShape shape = slab_shape(topology, depth, stored, threads);
  if (!shape.one_trip) return 1;
  // In diagonals: how far a slab trails the one below, and how far it has to go.
  const Index delay = shape.chunk + 2 * depth + shape.height,
              trip = topology.x.size + shape.height + 3 * depth;
  const Index slabs = ceil_div(topology.y.size + depth - 1, shape.height), working = lesser(slabs, threads);
  // A thread's next slab should be ready when it is, and the start should take a small share of the time.
  const Index ready = slabs > threads ? ceil_div(threads * delay, trip) : 1;
  const Index amortised = ceil_div(8 * (working - 1) * delay, ceil_div(slabs, threads) * trip);
  return static_cast<int>(std::clamp<Index>(greater(ready, amortised), 1, 16));
}

}  // namespace gridsolve::cpu
