#include "solvers/stopping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gridsolve {
namespace {

constexpr double kHour = 3600;

// The last quarter of a history.
struct Trend {
  double fall = 0;  // the logarithm of the factor by which the norm fell
  double from = 1, to = 2;

  explicit Trend(const std::vector<Check>& history) {
    if (history.size() < 2) return;
    const Check &earlier = history[history.size() * 3 / 4 - 1], &now = history.back();
    fall = std::log(earlier.norm / now.norm);
    from = earlier.iteration;
    to = now.iteration;
  }

  double rate() const { return fall / (to - from); }
  double power() const { return fall / std::log(to / from); }
};

}  // namespace

Stopping::Stopping(const System& system, Backend& backend, const SolverSettings& settings)
    : system_(system),
      backend_(backend),
      settings_(settings),
      magnitudes_(backend.magnitudes()),
      free_points_(greater(system.free_points(), 1)) {}

double Stopping::norm_of(double total) const {
  if (settings_.stop == Norm::kMaxChange) return total;
  if (settings_.stop == Norm::kMeanChange) return total / free_points_;
  return settings_.stop == Norm::kResidual ? magnitudes_.relative_residual(total)
                                           : magnitudes_.root_of(total);
}

void Stopping::inspect(double norm) {
  const double start_size = scales_.size;
  scales_ = Scales(system_, backend_);
  // With no right-hand side the answer may be zero, and then only the start says what is small.
  if (magnitudes_.rhs_norm == 0) scales_.size = std::max(scales_.size, start_size);
  inspected_norm_ = norm;
}

// A point moves by omega times its residual over its diagonal.
double Stopping::residual_per_norm() const {
  if (settings_.stop == Norm::kResidual) return magnitudes_.residual_unit();
  const double per_l2 = 8 * scales_.weakest * scales_.contrast / std::min(settings_.omega.value_or(1), 1.0);
  return per_l2 * (settings_.stop == Norm::kL2Change ? 1 : 2 * std::sqrt(free_points_));
}

// The larger of two estimates of the error that a unit residual may mean: that of a rectangle of the worst
// material, held along a short side, and that of a mode which decays at `rate`, if that is positive.
double Stopping::error_per_residual(double rate) const {
  const auto [nx, ny] = system_.topology().extent();
  const double length = greater(nx, ny), stiffness = std::max(scales_.anisotropy, 1 / scales_.anisotropy);
  const double of_shape = 0.25 * (1 + stiffness) * length * std::sqrt(length / lesser(nx, ny));
  const double of_rate = rate > 0 ? 1.5 / (rate * std::sqrt(free_points_)) : 0;
  return scales_.weakest > 0 ? std::max(of_shape, of_rate) / scales_.weakest : 0;
}

// The norm at which the solve will stop. No flux can be out by more than the sum of the residuals.
double Stopping::target(double rate) const {
  if (settings_.tolerance) return *settings_.tolerance;
  const double allowed =
      std::max(kFieldAccuracy * scales_.range, epsilon_of(settings_.precision) * scales_.size);
  double residual = allowed / error_per_residual(rate);
  if (scales_.anchoring > 0)
    residual = std::min(residual, kFluxAccuracy * scales_.exchange / std::sqrt(free_points_));
  return residual / residual_per_norm();
}

bool Stopping::meets_promise(Outcome& outcome) {
  const double norm = outcome.history.back().norm, rate = Trend(outcome.history).rate();
  if (inspected_norm_ && norm > *inspected_norm_ / 10 && norm > target(rate)) return false;
  inspect(norm);
  // Changes that rounding has swallowed say nothing, so the true residual counts too.
  const double residual = std::max(norm * residual_per_norm(), scales_.residual);
  if (residual > 0 && !(residual <= target(rate) * residual_per_norm())) return false;
  outcome.status = Status::kConverged;
  report_accuracy(outcome, residual * error_per_residual(rate), scales_, settings_.precision);
  return true;
}

bool Stopping::stalls_at_floor(Outcome& outcome) {
  const Check now = outcome.history.back();
  if (!best_ || now.norm < 0.999 * best_->norm) best_ = now;
  const double epsilon = epsilon_of(settings_.precision);
  // With no right-hand side there is no floor: the field would shrink until it underflows.
  const bool vanished = magnitudes_.rhs_norm == 0 && inspected_norm_ && !settings_.tolerance &&
                        now.norm * residual_per_norm() * error_per_residual(0) < epsilon * scales_.size;
  if (!vanished && now.iteration - best_->iteration < greater(now.iteration / 8, 64)) return false;
  inspect(now.norm);
  best_->iteration = now.iteration;
  if (!vanished && scales_.residual > 100 * epsilon * scales_.rounding) return false;

  outcome.status = Status::kNotConverged;
  if (settings_.tolerance) {
    outcome.reason = unreachable_tolerance(*settings_.tolerance, best_->norm, settings_.precision);
    return true;
  }
  // Sweeps stand still once each change is too small to store, which can be far from the answer.
  const double offset = scales_.anchoring > 0 ? std::abs(scales_.imbalance) / scales_.anchoring : 0;
  const double error = std::max(scales_.residual * error_per_residual(0), offset);
  if (error <= std::max(scales_.range / 100, std::sqrt(epsilon) * scales_.size)) {
    outcome.status = Status::kConverged;
  } else {
    outcome.reason = fmt::format(
        "rounding stopped the sweeps with an error of up to {:.1e} left; the multigrid method gets closer",
        error);
  }
  report_accuracy(outcome, error, scales_, settings_.precision);
  return true;
}

bool Stopping::ends(Outcome& outcome) {
  const double norm = outcome.history.back().norm, first = outcome.history.front().norm;
  if (!std::isfinite(norm) || (first > 0 && norm > 1e6 * first)) {
    outcome.status = Status::kNotConverged;
    outcome.reason = "the iteration diverged";
    return true;
  }
  if (settings_.tolerance && norm <= *settings_.tolerance) {
    outcome.status = Status::kConverged;
    return true;
  }
  return (!settings_.tolerance && meets_promise(outcome)) || stalls_at_floor(outcome);
}

// The decay, each sweep, of the smoothest mode of a uniform rectangle that is held all round.
double Stopping::slowest_rate() const {
  const auto [nx, ny] = system_.topology().extent();
  const double jacobi = std::pow(std::numbers::pi / 2, 2) * (std::pow(nx, -2) + std::pow(ny, -2));
  const double omega = settings_.omega.value_or(1), best = 2 * std::sqrt(2 * jacobi);
  if (settings_.method == Method::kJacobi) return omega * jacobi;
  if (!settings_.omega && (settings_.optimal_omega || settings_.method == Method::kSor)) return best;
  return std::min(best, 2 * jacobi * omega / (2 - omega));
}

// Until the smoothest mode is all that is left, norms fall as a power of the number of sweeps, and the rate
// of the moment is far too hopeful.
std::optional<double> Stopping::remaining(const Outcome& outcome) const {
  const Trend trend(outcome.history);
  if (outcome.history.size() < 4 || !(trend.fall > 0)) return {};
  const double to_fall = std::log(outcome.history.back().norm / target(trend.rate()));
  if (!std::isfinite(to_fall)) return {};
  const double by_power = trend.to * std::expm1(to_fall / trend.power());
  return std::max({0.0, to_fall / trend.rate(), std::min(by_power, to_fall / slowest_rate())});
}

std::optional<std::string> Stopping::warning(const Outcome& outcome, double seconds_per_iteration) {
  const std::optional<double> needed = warned_ ? std::nullopt : remaining(outcome);
  if (!needed) return {};
  const double allowed = settings_.max_iterations ? *settings_.max_iterations - outcome.iterations : *needed;
  if (std::min(*needed, allowed) * seconds_per_iteration < kHour) return {};
  warned_ = true;
  return fmt::format(
      "this method will need about {:.1e} more sweeps, or {:.0f} hours; multigrid (--method multigrid) "
      "solves the same problem in a few dozen iterations at most",
      *needed, std::ceil(*needed * seconds_per_iteration / kHour));
}

}  // namespace gridsolve
