// What the operating system can tell of one solve.
#pragma once

#include <optional>
#include <string>

#include "solvers/settings.hpp"
#include "solvers/study/events.hpp"

namespace gridsolve {

struct Readings {
  Facts machine, counters;
  std::optional<std::string> warning = {};
};

// Watches the OpenMP team from its construction on. Of a solve on a GPU it has nothing to say.
class Meter {
 public:
  explicit Meter(const ExecutionSettings& execution);

  Readings read() const;

 private:
  bool on_cpu_;
  int threads_;
  double start_;
  std::vector<int> first_cpus_;
  EventCounters events_;
};

}  // namespace gridsolve
