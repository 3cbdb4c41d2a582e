// The counters that come from a model and not from a measurement. docs/layouts.md states the model.
#pragma once

#include "solvers/solve.hpp"

namespace gridsolve {

struct FinishedSolve {
  const System& system;
  const BackendPlan& plan;
  const ExecutionSettings& execution;  // in force
  const Outcome& outcome;
  double seconds;
  bool on_ranks = false;
};

// What the model does not cover is left out. `modelled` names the rest.
Facts model_counters(const FinishedSolve& solve);

}  // namespace gridsolve
