#include "solvers/study/events.hpp"

#include <omp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <optional>

namespace gridsolve {
namespace {

int open_on_this_thread(const Event& event) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  return static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

// Events take turns where there are too few counters, so the count is scaled up to the whole time.
std::optional<double> count_of(int descriptor) {
  struct {
    std::uint64_t count, enabled, running;
  } reading{};
  if (read(descriptor, &reading, sizeof reading) != sizeof reading || reading.running == 0)
    return std::nullopt;
  return static_cast<double>(reading.count) * reading.enabled / reading.running;
}

}  // namespace

EventCounters::EventCounters(std::span<const Event> events, int threads)
    : events_(events), descriptors_(threads) {
#pragma omp parallel num_threads(threads)
  for (const Event& event : events) descriptors_[omp_get_thread_num()].push_back(open_on_this_thread(event));
  // OpenMP may grant fewer threads than were asked for.
  std::erase(descriptors_, std::vector<int>{});
}

EventCounters::~EventCounters() {
  for (const std::vector<int>& thread : descriptors_) {
    for (const int descriptor : thread) {
      if (descriptor >= 0) close(descriptor);
    }
  }
}

Facts EventCounters::totals() const {
  Facts facts;
  for (std::size_t i = 0; i < events_.size(); ++i) {
    double total = 0;
    bool whole = true;
    for (const std::vector<int>& thread : descriptors_) {
      const std::optional<double> count = count_of(thread[i]);
      whole = whole && count;
      total += count.value_or(0);
    }
    // Some hypervisors accept an event and then count nothing.
    if (whole && total > 0) facts[events_[i].name] = static_cast<std::int64_t>(total);
  }
  return facts;
}

}  // namespace gridsolve
