#include "solvers/stopping.hpp"

#include <cmath>

namespace gridsolve {

Stopping::Stopping(const System& system, const Backend& backend, const SolverSettings& settings)
    : norm_(settings.stop),
      magnitudes_(backend.magnitudes()),
      free_points_(greater(system.free_points(), 1)),
      tolerance_(settings.tolerance.value_or(1e-10)) {}

double Stopping::norm_of(double total) const {
  if (norm_ == Norm::kMaxChange) return total;
  if (norm_ == Norm::kMeanChange) return total / free_points_;
  return norm_ == Norm::kResidual ? magnitudes_.relative_residual(total) : magnitudes_.root_of(total);
}

bool Stopping::ends(Outcome& outcome) const {
  const double norm = outcome.history.back().norm;
  if (!std::isfinite(norm)) {
    outcome.status = Status::kNotConverged;
    outcome.reason = "the iteration diverged";
    return true;
  }
  if (norm <= tolerance_) outcome.status = Status::kConverged;
  return norm <= tolerance_;
}

std::optional<double> Stopping::remaining(const Outcome& outcome) const {
  const std::vector<Check>& history = outcome.history;
  if (history.size() < 4) return {};
  const Check &earlier = history[history.size() * 3 / 4 - 1], &now = history.back();
  const double rate = std::log(earlier.norm / now.norm) / (now.iteration - earlier.iteration);
  if (!(rate > 0) || tolerance_ == 0) return {};
  return std::log(now.norm / tolerance_) / rate;
}

}  // namespace gridsolve
