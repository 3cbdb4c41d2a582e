#include "solvers/study/counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "layouts/row_major.hpp"
#include "solvers/cpu/choices.hpp"
#include "solvers/study/cpu_model.hpp"

namespace gridsolve {
namespace {

// By the textbook formula: sum the weighted neighbours, add the source, scale, and move by omega.
int flops_per_update(const std::optional<Interior>& interior, double omega) {
  const Form form = form_of(interior, 1);
  const int weights = form == Form::kStored ? 4 : form == Form::kUniform ? 2 : 0;
  return 4 + weights + (form == Form::kLaplace ? 0 : 1) + (omega == 1 ? 0 : 3);
}

void add_bytes(Facts& counters, double flops, double read, double written) {
  counters["flops"] = flops;
  counters["bytes"] = read + written;
  counters["bytes_read"] = read;
  counters["bytes_written"] = written;
  if (read > 0) counters["arithmetic_intensity"] = flops / (read + written);
}

void add_cpu_relaxation(Facts& counters, const CpuModel& model, const Ledger& ledger, double flops) {
  Work work = model.work_of({});
  for (const auto& [pass, count] : ledger.entries) work.add(model.work_of(pass), count);
  add_bytes(counters, flops, work.read, work.written);
  counters["halo_bytes"] = work.halo;
  counters["redundant_updates"] = work.redundant;
  counters["updates_per_thread"] = work.updates;
  const double total = std::accumulate(work.updates.begin(), work.updates.end(), 0.0);
  if (total > 0) counters["imbalance"] = std::ranges::max(work.updates) * work.updates.size() / total;
  Index depth = 1;
  for (const auto& entry : ledger.entries) depth = greater(depth, std::ssize(entry.first.stages));
  counters["shared_cache_lines"] = model.shared_cache_lines(depth);
  counters["working_set_bytes"] = model.working_set_bytes();
}

}  // namespace

Facts model_counters(const System& system, const BackendPlan& plan, const ExecutionSettings& execution,
                     const Outcome& outcome) {
  if (plan.multigrid || outcome.ledger.entries.empty()) return {};
  const std::optional<Interior> interior = interior_for(system, plan);
  const Arrays arrays{system.topology(), LoadedSystem<float, RowMajor>::array_count(interior),
                      element_bytes(plan.precision)};
  const double flops =
      static_cast<double>(outcome.updates) * flops_per_update(interior, plan.relaxation.omega);
  Facts counters;
  if (execution.backend == BackendKind::kCpu) {
    const CpuModel model(arrays, plan.relaxation.order, execution, cpu::caches().l3);
    add_cpu_relaxation(counters, model, outcome.ledger, flops);
  } else {
    // What neighbouring thread blocks both read is left to the device's cache.
    const double trips =
        static_cast<double>(outcome.passes) * arrays.topology.extent().count() * arrays.element;
    add_bytes(counters, flops, trips * arrays.count, trips);
  }
  std::vector<std::string> names;
  for (const auto& counter : counters) names.push_back(counter.first);
  counters["modelled"] = fmt::format("{}", fmt::join(names, " "));
  return counters;
}

}  // namespace gridsolve
