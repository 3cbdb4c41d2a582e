#include "solvers/cuda/choices.hpp"

#include <fmt/core.h>

#include "solvers/cuda/kernels.hpp"
#include "solvers/errors.hpp"

namespace gridsolve::cuda {
namespace {

// Rows of whole warps, dividing the grid as nearly as they can, as ragged blocks waste memory.
Extent choose_block(Extent grid) { return {round_up(ceil_div(grid.nx, ceil_div(grid.nx, 1024)), 32), 32}; }

int choose_fuse(const Topology& topology, const std::optional<Interior>& interior, const BackendPlan& plan) {
  // A smaller grid stays in the L2 cache, and has too few strips to keep every multiprocessor busy.
  constexpr Index kFewestPoints = 1 << 21;
  const Order order = plan.relaxation.order;
  if (order == Order::kLexicographic) return kDeepestFuse;
  // Only the tile kernel has a thread shape to choose.
  if (plan.execution.cuda_threads || topology.extent().count() < kFewestPoints) return 1;
  // Each stage takes shared memory, the more so with coefficient arrays, and at least four warps should fit.
  const int stages = !interior ? 6 : interior->rhs_varies ? 8 : 12;
  return std::max(2, stages / stages_per_sweep(topology, order));
}

}  // namespace

int stages_per_sweep(const Topology& topology, Order order) {
  return std::ssize(plan_pass(topology, order, 0, 1, 0, Norm::kResidual).stages);
}

ExecutionSettings choose_execution(const Topology& topology, const std::optional<Interior>& interior,
                                   const BackendPlan& plan) {
  const Extent grid = topology.extent(), threads = plan.execution.cuda_threads.value_or(Extent{64, 4});
  if (greater(grid.nx, grid.ny) > kLongestSide) {
    throw InputError(fmt::format("the CUDA back end takes at most {} points along a side", kLongestSide));
  }
  if (lesser(threads.nx, threads.ny) < 1 || threads.nx > kMostThreads / threads.ny) {
    throw InputError(fmt::format("execution.cuda_threads: a block has 1 to {} threads, which {}x{} has not",
                                 kMostThreads, threads.nx, threads.ny));
  }
  ExecutionSettings chosen = plan.execution;
  chosen.block = Tiling(grid, chosen.block.value_or(choose_block(grid))).block;
  chosen.fuse = plan.multigrid
                    ? 1
                    : std::min(chosen.fuse.value_or(choose_fuse(topology, interior, plan)), kDeepestFuse);
  chosen.cuda_threads = threads;
  return chosen;
}

}  // namespace gridsolve::cuda
