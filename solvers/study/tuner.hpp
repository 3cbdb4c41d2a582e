// Finds the fastest execution settings for one problem by timing short solves.
#pragma once

#include <functional>

#include "solvers/solve.hpp"

namespace gridsolve {

// The settings that the search may change.
struct Freedom {
  bool layout, block, fuse, partition, cuda_threads;
};

struct Trial {
  ExecutionSettings execution;  // in force
  double seconds;               // of one iteration
};

// Times one candidate. Nothing, if it cannot run.
using Timer = std::function<std::optional<Trial>(const ExecutionSettings&)>;

// Builds the back end and times a few iterations of the solver on it.
Trial time_trial(const System& system, const SolverSettings& solver, const BackendPlan& plan);

struct Tuning {
  Trial best;
  double speedup = 1;  // over the start
  int trials = 1;
};

// Improves one setting at a time, from the automatic choices in `start`.
Tuning tune(Extent grid, const Trial& start, Freedom freedom, const Timer& timer);

}  // namespace gridsolve
