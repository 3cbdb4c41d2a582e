// What the operating system can tell of one solve.
#pragma once

#include <optional>
#include <string>

#include "solvers/study/events.hpp"

namespace gridsolve {

struct Readings {
  Facts machine, counters;
  std::optional<std::string> warning = {};
};

// Watches the OpenMP team from its construction on.
class Meter {
 public:
  explicit Meter(int threads);

  Readings read() const;

 private:
  int threads_;
  std::vector<int> first_cpus_;
  EventCounters events_;
};

}  // namespace gridsolve
