// The kernel's performance counters, through perf_event.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <span>
#include <vector>

#include "solvers/facts.hpp"

namespace gridsolve {

struct Event {
  const char* name;
  std::uint32_t type;
  std::uint64_t config;
};

inline constexpr Event kHardwareEvents[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache_references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
};

// Counts in user space, on each thread of the OpenMP team, from its construction on.
class EventCounters {
 public:
  EventCounters(std::span<const Event> events, int threads);
  EventCounters(const EventCounters&) = delete;
  EventCounters& operator=(const EventCounters&) = delete;
  ~EventCounters();

  // The totals so far. An event is left out unless the kernel counted it on every thread.
  Facts totals() const;

 private:
  std::span<const Event> events_;
  std::vector<std::vector<int>> descriptors_;  // by thread, then by event; negative where refused
};

}  // namespace gridsolve
