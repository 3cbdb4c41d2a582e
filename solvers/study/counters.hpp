// The counters that come from a model and not from a measurement. docs/layouts.md states the model.
#pragma once

#include "solvers/solve.hpp"

namespace gridsolve {

// `execution` is the back end's, with nothing left open. What the model does not cover is left out.
Facts model_counters(const System& system, const BackendPlan& plan, const ExecutionSettings& execution,
                     const Outcome& outcome);

}  // namespace gridsolve
