#include "solvers/mpi/choices.hpp"

#include "solvers/mpi/ownership.hpp"
#include "solvers/mpi/world.hpp"
#include "solvers/skew.hpp"

namespace gridsolve::mpi {
namespace {

// No back end fuses more stages than this unasked, or more sweeps when asked.
constexpr Index kAutomaticStages = 32, kMostSweeps = 128;

bool pipelined(const BackendPlan& plan) {
  return !plan.multigrid && plan.relaxation.order == Order::kLexicographic;
}

// The fewest rows that a rank may have, where the method needs whole rows.
std::optional<Index> fewest_rows(const BackendPlan& plan) {
  if (plan.multigrid) return kFewestMultigridRows;
  return pipelined(plan) ? std::optional<Index>(2) : std::nullopt;
}

}  // namespace

int usable_ranks(const Topology& topology, const BackendPlan& plan, int available) {
  if (const auto rows = fewest_rows(plan)) return std::clamp<Index>(topology.y.size / *rows, 1, available);
  while (!squarest_ranks(topology, available)) --available;
  return available;
}

Spread choose_spread(const Topology& topology, const BackendPlan& plan, int ranks) {
  const Decomposition decomposition(
      topology, fewest_rows(plan) ? Extent{1, ranks} : squarest_ranks(topology, ranks).value());
  if (plan.multigrid) return {decomposition, kMultigridHalo, 1};

  const Order order = plan.relaxation.order;
  const Index per_sweep = order == Order::kColoured ? 2 : 1;
  const Extent grid = topology.extent(), parts = decomposition.ranks();
  const Index rows = grid.ny / parts.ny, side = parts.nx > 1 ? lesser(grid.nx / parts.nx, rows) : rows;
  // A deep halo around a small rectangle would be mostly redundant work.
  Index automatic = greater(lesser(kAutomaticStages, side / 4) / per_sweep, 1);
  // Filling the pipeline takes a pass for each rank.
  if (pipelined(plan)) automatic = lesser(automatic, greater(2 * kAutomaticStages / ranks, 4));
  Index fuse = lesser(plan.execution.fuse.value_or(automatic), kMostSweeps);
  // With periodic y, the first row of a sweep needs the last row of the sweep before.
  if (pipelined(plan)) fuse = topology.y.periodic ? 1 : std::clamp<Index>(rows / 4, 1, fuse);
  // Any sweep may be followed by a stage that measures the residual.
  const Pass longest = plan_pass(topology, order, 0, fuse, 1, Norm::kResidual);
  return {decomposition, Skew(topology, longest.stages).reach(), static_cast<int>(fuse)};
}

BackendPlan plan_for_rank(BackendPlan plan, const Spread& spread) {
  ExecutionSettings& execution = plan.execution;
  if (execution.fuse || spread.fuse == 1) execution.fuse = spread.fuse;
  return plan;
}

double rank_bytes(const Topology& topology, const std::optional<Interior>& interior,
                  const BackendPlan& plan) {
  const int ranks = usable_ranks(topology, plan, world().size);
  if (ranks == 1) return backend_bytes(topology, interior, plan);
  const Spread spread = choose_spread(topology, plan, ranks);
  const Window window(spread.decomposition, world().rank, spread.halo);
  const Index halo_points = window.topology().extent().count() - window.owned.count();
  return backend_bytes(window.topology(), interior, plan_for_rank(plan, spread)) +
         2.0 * sizeof(double) * halo_points;
}

}  // namespace gridsolve::mpi
