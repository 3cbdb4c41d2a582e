#include "app/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/console.hpp"
#include "app/signals.hpp"
#include "io/files/memory.hpp"
#include "solvers/errors.hpp"
#include "solvers/study/tuner.hpp"

namespace gridsolve {
namespace {

Freedom freedom_of(const Config& config, const BackendPlan& plan) {
  const ExecutionSettings& execution = config.execution;
  return {.layout = config.typed_execution.find("layout") == nullptr,
          .block = !execution.block,
          .fuse = !execution.fuse && !plan.multigrid,
          .partition = config.typed_execution.find("partition") == nullptr,
          .cuda_threads = !execution.cuda_threads};
}

std::string flags_of(const ExecutionSettings& execution) {
  const Node section = execution_section(execution);
  std::string flags;
  for (const std::string key :
       {"layout", "block", "fuse", execution.backend == BackendKind::kCuda ? "cuda_threads" : "partition"}) {
    std::string flag = key;
    std::ranges::replace(flag, '_', '-');
    flags += fmt::format("{}--{} {}", flags.empty() ? "" : " ", flag, section.at(key).text);
  }
  return flags;
}

}  // namespace

BackendPlan tuned(const Job& job, const System& system, BackendPlan plan) {
  const SolverSettings& solver = job.config.solver;
  const Trial start = time_trial(system, solver, plan);
  const Timer timer = [&](const ExecutionSettings& candidate) -> std::optional<Trial> {
    plan.execution = candidate;
    if (stop_signal() != 0 ||
        backend_bytes(system.topology(), system.interior(), plan) > memory_room().bytes) {
      return std::nullopt;
    }
    if (!job.options.quiet) print_transient("tuning: " + flags_of(candidate));
    try {
      return time_trial(system, solver, plan);
    } catch (const InputError&) {
      return std::nullopt;  // a back end may refuse a combination
    }
  };
  const Tuning tuning = tune(system.topology().extent(), start, freedom_of(job.config, plan), timer);
  plan.execution = tuning.best.execution;
  if (!job.options.quiet) {
    print_result(fmt::format("{:<10} {}\n{:<10} {:.2f} times the automatic choice's speed, after {} trials\n",
                             "tuned", flags_of(plan.execution), "", tuning.speedup, tuning.trials));
  }
  return plan;
}

}  // namespace gridsolve
