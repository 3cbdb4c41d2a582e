#include "solvers/study/meter.hpp"

#include <omp.h>

#include "solvers/study/processor.hpp"

namespace gridsolve {

Meter::Meter(const ExecutionSettings& execution)
    : on_cpu_(execution.backend == BackendKind::kCpu),
      threads_(execution.threads.value_or(1)),
      start_(omp_get_wtime()),
      first_cpus_(cpus_of_threads(threads_)),
      events_(kHardwareEvents, threads_) {}

Readings Meter::read() const {
  if (!on_cpu_) return {};
  Readings readings{{}, events_.totals()};
  const std::vector<int> cpus = cpus_of_threads(threads_), cores = cores_of_cpus();
  readings.machine = {{"processor", processor_name()},
                      {"thread_cpus", std::vector<double>(cpus.begin(), cpus.end())}};
  constexpr double kMoment = 0.5;  // seconds
  // Threads that are free to move may meet for a moment, which does no harm.
  const bool can_part = omp_get_proc_bind() == omp_proc_bind_false && threads_ <= omp_get_num_procs();
  const bool lasted = omp_get_wtime() - start_ > kMoment && crowding(first_cpus_, cores);
  if (!can_part || lasted) readings.warning = crowding(cpus, cores);
  return readings;
}

}  // namespace gridsolve
