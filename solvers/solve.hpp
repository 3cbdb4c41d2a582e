// Runs the chosen method on a back end until its stopping test says so.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "solvers/backend.hpp"
#include "solvers/level_cost.hpp"

namespace gridsolve {

enum class Status { kConverged, kCompleted, kNotConverged, kInterrupted };

struct Check {
  Index iteration;
  double norm, seconds;
};

struct Outcome {
  Status status = Status::kInterrupted;
  Index iterations = 0;
  double residual = 0;                  // relative; set when solve() returns
  std::optional<double> accuracy = {};  // the estimated error over the field's range, where it is known
  std::string reason = {};              // why it did not converge, or stopped at the rounding floor
  std::vector<Check> history = {};

  // These cover one call of solve(), not the run that it resumes.
  double seconds_setup = 0, seconds_solve = 0;
  Index updates = 0, passes = 0;
  Ledger ledger = {};
  std::vector<LevelCost> level_costs = {};  // of multigrid, unless it has algebraic levels
  int fuse = 1;                             // the most sweeps that a pass took
  Facts facts = {};                         // more attributes for the file's root, such as omega
};

struct Monitor {
  // Called between passes, when the back end holds the iterate that `so_far` describes. Returning false
  // interrupts the solve. `remaining` is the estimated number of iterations still to go.
  std::function<bool(const Outcome& so_far, std::optional<double> remaining)> proceed = {};
  std::function<void(const std::string&)> warn = {};
  // Called before levels are built that no plan could foresee. Throws if the bytes cannot be had.
  std::function<void(double bytes, std::string_view kind)> require_memory = {};
};

// Resolves the method into an order and an omega.
BackendPlan plan_backend(const System& system, const SolverSettings& solver,
                         const ExecutionSettings& execution);

// The relative residual of the back end's iterate.
double relative_residual(Backend& backend);

// To resume, pass the earlier iterations and history as `so_far`.
Outcome solve(const System& system, Backend& backend, const SolverSettings& settings,
              const Monitor& monitor = {}, Outcome so_far = {});

}  // namespace gridsolve
