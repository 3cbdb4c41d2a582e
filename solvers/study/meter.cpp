#include "solvers/study/meter.hpp"

#include "solvers/study/processor.hpp"

namespace gridsolve {

Meter::Meter(int threads)
    : threads_(threads), first_cpus_(cpus_of_threads(threads)), events_(kHardwareEvents, threads) {}

Readings Meter::read() const {
  Readings readings{{}, events_.totals()};
  const std::vector<int> cpus = cpus_of_threads(threads_), cores = cores_of_cpus();
  readings.machine = {{"processor", processor_name()},
                      {"thread_cpus", std::vector<double>(cpus.begin(), cpus.end())}};
  // Threads that are free to move may meet for a moment, which does no harm.
  if (crowding(first_cpus_, cores)) readings.warning = crowding(cpus, cores);
  return readings;
}

}  // namespace gridsolve
