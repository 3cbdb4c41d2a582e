#include "solvers/study/counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "layouts/row_major.hpp"
#include "solvers/cpu/caches.hpp"
#include "solvers/cpu/multigrid.hpp"
#include "solvers/study/cpu_model.hpp"

namespace gridsolve {
namespace {

// By the textbook formula: sum the weighted neighbours, add the source, scale, and move by omega.
int flops_per_update(const std::optional<Interior>& interior, double omega) {
  const Form form = form_of(interior, 1);
  const int weights = form == Form::kStored ? 4 : form == Form::kUniform ? 2 : 0;
  return 4 + weights + (form == Form::kLaplace ? 0 : 1) + (omega == 1 ? 0 : 3);
}

Facts cpu_counters(const CpuModel& model, const Ledger& ledger) {
  Work work = model.work_of({});
  Index depth = 1;
  for (const auto& [pass, count] : ledger.entries) {
    work.add(model.work_of(pass), count);
    depth = greater(depth, std::ssize(pass.stages));
  }
  const double mean = std::accumulate(work.updates.begin(), work.updates.end(), 0.0) / work.updates.size();
  return {{"bytes_read", work.read},
          {"bytes_written", work.written},
          {"bytes_streamed", work.streamed},
          {"halo_bytes", work.halo},
          {"redundant_updates", work.redundant},
          {"updates_per_thread", work.updates},
          {"imbalance", std::ranges::max(work.updates) / mean},
          {"shared_cache_lines", model.shared_cache_lines(depth)},
          {"working_set_bytes", model.working_set_bytes()}};
}

// Each pass goes through each array once. What neighbouring thread blocks both read is left to the cache.
Facts gpu_counters(const Arrays& arrays, Index passes) {
  const double bytes = static_cast<double>(passes) * arrays.topology.extent().count() * arrays.element;
  return {{"bytes_read", bytes * arrays.count}, {"bytes_written", bytes}};
}

Facts relaxation_counters(const FinishedSolve& solve) {
  const auto& [system, plan, execution, outcome, seconds, on_ranks] = solve;
  const std::optional<Interior> interior = interior_for(system, plan);
  const Arrays arrays{system.topology(), LoadedSystem<float, RowMajor>::array_count(interior),
                      element_bytes(plan.precision)};
  Facts counters;
  if (!on_ranks) {
    counters = execution.backend == BackendKind::kCuda
                   ? gpu_counters(arrays, outcome.passes)
                   : cpu_counters({arrays, plan.relaxation.order, execution,
                                   cpu::caches().capacity(*execution.threads)},
                                  outcome.ledger);
  }
  counters["flops"] =
      static_cast<double>(outcome.updates) * flops_per_update(interior, plan.relaxation.omega);
  return counters;
}

Facts multigrid_counters(const FinishedSolve& solve) {
  const ExecutionSettings& execution = solve.execution;
  const auto bands_of = [&](const Topology& level) {
    return cpu::band_count(level.extent(), execution.threads.value_or(1));
  };
  double flops = 0, read = 0, written = 0, halo = 0;
  for (const LevelCost& cost : solve.outcome.level_costs) {
    const Index bands = bands_of(cost.level),
                borders = cost.level.y.periodic && bands > 1 ? bands : bands - 1;
    flops += cost.flops, read += cost.read, written += cost.written, halo += borders * cost.across_a_row;
  }
  if (solve.on_ranks || execution.backend == BackendKind::kCuda) return {{"flops", flops}};

  const Extent grid = solve.system.topology().extent();
  const Index bands = bands_of(solve.system.topology());
  std::vector<Share> shares(bands);
  for (int band = 0; band < bands; ++band) {
    shares[band] = {band, {0, grid.ny * band / bands, grid.nx, grid.ny * (band + 1) / bands}};
  }
  const Tiling tiling(grid, execution.block.value_or(grid));
  return {{"flops", flops},
          {"bytes_read", read},
          {"bytes_written", written},
          {"halo_bytes", halo},
          {"shared_cache_lines",
           shared_lines(execution.layout, tiling, element_bytes(solve.plan.precision), shares)}};
}

}  // namespace

Facts model_counters(const FinishedSolve& solve) {
  if (solve.outcome.ledger.entries.empty() && solve.outcome.level_costs.empty()) return {};
  Facts counters = solve.plan.multigrid ? multigrid_counters(solve) : relaxation_counters(solve);
  const double flops = std::get<double>(counters.at("flops"));
  counters["gflops"] = flops / solve.seconds / 1e9;
  if (const auto read = number_in(counters, "bytes_read")) {
    const double bytes = *read + std::get<double>(counters.at("bytes_written"));
    counters["bytes"] = bytes;
    counters["gb_per_s"] = bytes / solve.seconds / 1e9;
    counters["arithmetic_intensity"] = flops / bytes;
  }
  std::vector<std::string> names;
  for (const auto& counter : counters) names.push_back(counter.first);
  counters["modelled"] = fmt::format("{}", fmt::join(names, " "));
  return counters;
}

}  // namespace gridsolve
