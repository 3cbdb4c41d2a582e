// Counts what multigrid's cycles cost, for the modelled counters.
#pragma once

#include <vector>

#include "solvers/level_cost.hpp"
#include "solvers/multigrid/executor.hpp"

namespace gridsolve::multigrid {

// It must outlive the executors that it watches.
struct CostMeter {
  Index element;  // the bytes of one value of the iterate
  int arrays;     // that the back end keeps, the iterate among them
  bool on = false;
  std::vector<LevelCost> levels = {};

  // Puts itself between the executors and their users.
  void watch(Executors& executors);
  void add(const LevelCost& trip);
};

}  // namespace gridsolve::multigrid
