// When a relaxation has finished, for better or worse.
#pragma once

#include <optional>
#include <string>

#include "solvers/scales.hpp"
#include "solvers/solve.hpp"

namespace gridsolve {

class Stopping {
 public:
  Stopping(const System& system, Backend& backend, const SolverSettings& settings);

  // The norm that `solver.stop` names, from the total of a pass's check.
  double norm_of(double total) const;

  // Looks at the newest entry of the history. If the solve ends there, sets the status and returns true.
  bool ends(Outcome& outcome);

  // The iterations still to go, if they can be estimated yet.
  std::optional<double> remaining(const Outcome& outcome) const;

  // Returns advice, once, if those would take more than an hour.
  std::optional<std::string> warning(const Outcome& outcome, double seconds_per_iteration);

 private:
  bool meets_promise(Outcome& outcome);
  bool stalls_at_floor(Outcome& outcome);
  void inspect(double norm);
  double residual_per_norm() const;
  double error_per_residual(double rate) const;
  double target(double rate) const;
  double slowest_rate() const;

  const System& system_;
  Backend& backend_;
  const SolverSettings& settings_;
  Magnitudes magnitudes_;
  double free_points_;
  Scales scales_;
  std::optional<double> inspected_norm_;  // the norm when the scales were taken
  std::optional<Check> best_;             // the last check that made progress
  bool warned_ = false;
};

}  // namespace gridsolve
