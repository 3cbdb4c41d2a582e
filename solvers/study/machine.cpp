#include "solvers/study/machine.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "solvers/cpu/caches.hpp"
#include "solvers/cpu/targets.hpp"
#include "solvers/cuda/backend.hpp"
#include "solvers/study/ceilings.hpp"
#include "solvers/study/events.hpp"
#include "solvers/study/processor.hpp"

namespace gridsolve {
namespace {

// The ceiling of that name on the hardware that the run had.
std::optional<double> ceiling_for(const Facts& run, const Machine& machine, const std::string& name) {
  if (text_in(run, "backend") == "cuda") {
    for (const Facts& gpu : machine.gpus) {
      if (text_in(gpu, "name") == text_in(run, "gpu")) return number_in(gpu, name);
    }
    return std::nullopt;
  }
  if (text_in(run, "processor") != text_in(machine.processor, "processor")) return std::nullopt;
  // A team is no faster than its threads apart, nor than a larger team.
  const double threads = number_in(run, "threads").value_or(1);
  std::optional<double> least;
  for (const Facts& team : machine.ceilings) {
    const std::optional<double> rate = number_in(team, name);
    if (!rate) continue;
    const double scaled = *rate * std::max(1.0, threads / number_in(team, "threads").value_or(1));
    least = std::min(least.value_or(scaled), scaled);
  }
  return least;
}

// The nearest level that holds all the run's arrays.
std::string level_for(const Facts& run, const Machine& machine) {
  const std::optional<double> bytes = number_in(run, "working_set_bytes");
  const auto size = [&](const char* name) { return number_in(machine.processor, name).value_or(0); };
  if (!bytes || *bytes > size("l3_bytes")) return "memory";
  return *bytes > size("l2_bytes") * number_in(run, "threads").value_or(1) ? "l3" : "l2";
}

}  // namespace

Machine probe_machine() {
  const cpu::Caches& caches = cpu::caches();
  const std::vector<int> cores = cores_of_cpus();
  const int threads = omp_get_max_threads();
  Machine machine{{{"processor", processor_name()},
                   {"cpus", Index{std::ssize(cores)}},
                   {"cores", Index{std::ssize(std::set(cores.begin(), cores.end()))}},
                   {"threads", Index{threads}},
                   {"l1_bytes", caches.l1},
                   {"l2_bytes", caches.l2},
                   {"l3_bytes", caches.l3},
                   {"memory_bytes", Index{sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)}}},
                  cpu::simd_targets(),
                  {},
                  {},
                  cuda::list_gpus()};
  const EventCounters events(kHardwareEvents, 1);
  machine.ceilings.push_back(measure_ceilings(1));
  for (const auto& counted : events.totals()) machine.hardware_events.push_back(counted.first);
  if (threads > 1) machine.ceilings.push_back(measure_ceilings(threads));
  return machine;
}

Facts place_on_roofline(const Facts& run, const Machine& machine) {
  const std::string level = level_for(run, machine);
  const auto bandwidth = ceiling_for(run, machine, level + "_gb_per_s");
  const auto peak = ceiling_for(run, machine, "gflops_" + text_in(run, "precision").value_or(""));
  const auto intensity = number_in(run, "arithmetic_intensity"), gflops = number_in(run, "gflops");
  if (!bandwidth || !peak || !intensity || !gflops || number_in(run, "ranks") > 1) return {};
  const double roof = std::min(*peak, *bandwidth * *intensity);
  return {{"roofline_gflops", roof},
          {"roofline_fraction", *gflops / roof},
          {"bound", roof < *peak ? level : "arithmetic"}};
}

}  // namespace gridsolve
