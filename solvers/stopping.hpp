// When an iteration has finished, for better or worse.
#pragma once

#include <optional>

#include "solvers/solve.hpp"

namespace gridsolve {

class Stopping {
 public:
  Stopping(const System& system, const Backend& backend, const SolverSettings& settings);

  // The norm that `solver.stop` names, from the total of a pass's check.
  double norm_of(double total) const;

  // Looks at the newest entry of the history. If the solve ends there, sets the status and returns true.
  bool ends(Outcome& outcome) const;

  // The iterations still to go at the recent rate of convergence, if there is one.
  std::optional<double> remaining(const Outcome& outcome) const;

 private:
  Norm norm_;
  Magnitudes magnitudes_;
  double free_points_, tolerance_;
};

}  // namespace gridsolve
