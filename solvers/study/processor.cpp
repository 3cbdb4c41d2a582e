#include "solvers/study/processor.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace gridsolve {

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  // Arm kernels give no name.
  utsname system{};
  uname(&system);
  return system.machine;
}

std::vector<int> cores_of_cpus() {
  std::vector<int> cores(sysconf(_SC_NPROCESSORS_CONF));
  for (int cpu = 0; cpu < std::ssize(cores); ++cpu) {
    std::ifstream siblings(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    if (!(siblings >> cores[cpu])) cores[cpu] = cpu;
  }
  return cores;
}

std::vector<int> cpus_of_threads(int threads) {
  constexpr int kNotGranted = -1;
  std::vector<int> cpus(threads, kNotGranted);
#pragma omp parallel num_threads(threads)
  cpus[omp_get_thread_num()] = sched_getcpu();
  std::erase(cpus, kNotGranted);
  return cpus;
}

std::optional<std::string> crowding(const std::vector<int>& cpus, const std::vector<int>& cores) {
  const std::set<int> used_cpus(cpus.begin(), cpus.end()), all_cores(cores.begin(), cores.end());
  std::set<int> used_cores;
  for (const int cpu : used_cpus) used_cores.insert(cpu < std::ssize(cores) ? cores[cpu] : cpu);
  if (used_cpus.size() == cpus.size() && used_cores.size() >= std::min(cpus.size(), all_cores.size())) {
    return std::nullopt;
  }
  return fmt::format("{} threads shared {} core{}, which slows the run; {}", cpus.size(), used_cores.size(),
                     used_cores.size() == 1 ? "" : "s",
                     std::ssize(cpus) > omp_get_num_procs()
                         ? fmt::format("this process may use --threads {}", omp_get_num_procs())
                         : "set OMP_PROC_BIND=spread OMP_PLACES=cores to keep them apart");
}

}  // namespace gridsolve
