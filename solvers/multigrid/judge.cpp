#include "solvers/multigrid/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace gridsolve::multigrid {
namespace {

// The solve gives up when this many iterations together have not halved the residual.
constexpr Index kPatience = 40;

}  // namespace

Judge::Judge(const System& system, Backend& backend, const SolverSettings& settings, const Scales& scales)
    : system_(system),
      backend_(backend),
      settings_(settings),
      epsilon_(epsilon_of(settings.precision)),
      rhs_norm_(backend.magnitudes().rhs_norm),
      scales_(scales),
      size_(scales.size),
      start_size_(scales.size),
      best_norm_(std::numeric_limits<double>::infinity()) {}

void Judge::begin(const Strategy& strategy) {
  strategy_ = strategy;
  advances_.clear();
}

void Judge::observe(const Advance& advance) {
  if (advances_.empty() || advances_.back().refreshed) travelled_ = 0;
  peak_residual_ =
      advance.refreshed || advances_.empty() ? advance.residual : std::max(peak_residual_, advance.residual);
  travelled_ += advance.largest_change;
  advances_.push_back(advance);
  scales_current_ = false;
  if (!(advance.highest >= advance.lowest)) return;
  range_ = advance.highest - advance.lowest;
  // With no right-hand side the answer may be zero, and then only the start says what is small.
  size_ = std::max({advance.highest, -advance.lowest, rhs_norm_ > 0 ? 0 : size_});
}

const Scales& Judge::inspected() {
  if (!std::exchange(scales_current_, true)) scales_ = Scales(system_, backend_);
  return scales_;
}

double Judge::norm() const {
  const Advance& last = advances_.back();
  if (settings_.stop == Norm::kMaxChange) return last.largest_change;
  if (settings_.stop == Norm::kMeanChange) return last.change_sum / greater(system_.free_points(), 1);
  if (settings_.stop == Norm::kL2Change) return last.change_norm;
  return (scales_current_ ? scales_.residual : last.residual) / backend_.magnitudes().residual_unit();
}

// The changes still to come, over the last one: twice the sum of a geometric series at the worst recent rate.
double Judge::tail() const {
  const Index count = std::ssize(advances_), ratios = strategy_.conjugate ? 3 : 2;
  double rate = count > 2 ? 0.05 : 0.95;
  for (Index i = greater(count - ratios, 1); i < count; ++i) {
    rate = std::max(rate, advances_[i].largest_change / advances_[i - 1].largest_change);
  }
  rate = std::min(rate, 0.95);
  return 2 * rate / (1 - rate);
}

double Judge::error() const {
  const double change = advances_.back().largest_change;
  return std::max({at_floor() ? change : change * tail(), 2 * rounding(), stray_error()});
}

// Plain cycles start from the true residual each time, so their changes never fall below its rounding.
bool Judge::at_floor() const {
  const double change = advances_.back().largest_change;
  if (change <= rounding()) return true;
  return !strategy_.conjugate && advances_.size() > 1 && change <= 16 * rounding() &&
         change > advances_.end()[-2].largest_change / 4;
}

// A good conductor that the coarse levels miss can sit at a wrong value while the changes die away, and so
// can a weakly anchored whole. That drives a flow through what holds it, which the residual does show.
bool Judge::may_hide_error() const {
  const double anchoring = scales_.anchoring / std::sqrt(system_.free_points());
  const double hold = anchoring > 0 ? std::min(scales_.weakest, anchoring) : scales_.weakest;
  return strategy_.conjugate && advances_.back().residual > hold * allowed_error();
}

// The carried residual cannot see the error that rounded coefficients leave in the steps since the last true
// one.
bool Judge::stale() const {
  const double epsilon = epsilon_of(strategy_.wide ? Precision::kFloat64 : Precision::kFloat32);
  return strategy_.conjugate && epsilon * travelled_ > 4 * rounding() &&
         4 * epsilon * travelled_ > allowed_error();
}

bool Judge::wants_refresh() const {
  if (advances_.empty()) return false;
  const Advance& last = advances_.back();
  const bool nearly_done = last.largest_change < 1e-4 * travelled_ && !last.refreshed;
  return settled() || (stale() && nearly_done) || (scales_current_ && drifted());
}

// Rounding the residual to single precision leaves stray sources, in proportion to its largest value since
// the last true one. This is the error that they may drive.
double Judge::stray_error() const {
  if (!strategy_.conjugate || strategy_.wide || settings_.precision == Precision::kFloat32) return 0;
  const double hold = scales_.anchoring > 0 ? std::min(scales_.weakest, scales_.anchoring) : scales_.weakest;
  return hold > 0 ? epsilon_of(Precision::kFloat32) * peak_residual_ / hold : 0;
}

// Whether the true residual, as last inspected, is more than the carried one and rounding account for, or
// would leave much weaker stray sources.
bool Judge::drifted() const {
  if (8 * stray_error() > allowed_error() && peak_residual_ > 4 * scales_.residual) return true;
  const double floor = 8 * scales_.weakest * scales_.contrast * std::sqrt(system_.free_points()) * rounding();
  return scales_.residual >
         2 * advances_.back().residual + (rhs_norm_ > 0 ? 8 * epsilon_ * scales_.rounding : floor);
}

// The mean factor on the residual in the last iterations.
double Judge::residual_rate(Index iterations) const {
  double product = 1, factors = 0;
  for (auto at = advances_.end() - iterations; at != advances_.end(); ++at) {
    const double factor = at->residual / at[-1].residual;
    if (at->refreshed && factor > 1) continue;
    product *= factor;
    ++factors;
  }
  return std::pow(product, 1 / factors);
}

bool Judge::slow() const {
  const Index count = std::ssize(advances_);
  if (settled()) return false;
  if (strategy_.conjugate) return count > 4 && residual_rate(4) > 0.45;
  const double change = advances_.back().largest_change;
  return count > 3 && change > 16 * rounding() && change > 0.02 * advances_.end()[-4].largest_change;
}

bool Judge::meets_promise() {
  const Advance& last = advances_.back();
  const auto fluxes_right = [&] {
    return at_floor() || last.exchange_change * tail() <= kFluxAccuracy * scales_.exchange;
  };
  const bool field_right = at_floor() || last.largest_change * tail() <= kFieldAccuracy * range_ / 2;
  if (!field_right || may_hide_error() || stale() || (exchange_known_ && !fluxes_right())) return false;
  inspected();
  exchange_known_ = true;
  return fluxes_right() && !drifted();
}

// Only the true residual counts.
bool Judge::meets_tolerance(Outcome& outcome) {
  const double tolerance = *settings_.tolerance;
  if (norm() > tolerance && !at_floor()) return false;
  if (settings_.stop == Norm::kResidual) inspected();
  const double reached = outcome.history.back().norm = norm();
  failures_ = reached < 0.7 * best_norm_ ? 0 : failures_ + 1;
  best_norm_ = std::min(best_norm_, reached);
  return reached <= tolerance;
}

bool Judge::ends(Outcome& outcome) {
  const auto fails = [&](std::string reason) {
    outcome.status = Status::kNotConverged;
    outcome.reason = std::move(reason);
    return true;
  };
  const Advance& last = advances_.back();
  // A field that floats far off would bury its own shape in rounding, and so seem to have settled.
  const bool adrift = system_.singular() && scales_.anchoring == 0 && size_ > 100 * (start_size_ + range_);
  if (adrift || !std::isfinite(last.residual + last.change_sum)) return fails("the iteration diverged");
  if (settings_.tolerance ? meets_tolerance(outcome) : meets_promise()) {
    outcome.status = Status::kConverged;
    if (!settings_.tolerance) report_accuracy(outcome, error(), inspected(), settings_.precision);
    return true;
  }
  if (failures_ >= 2)
    return fails(unreachable_tolerance(*settings_.tolerance, best_norm_, settings_.precision));
  if (std::ssize(advances_) > kPatience && !(last.residual < advances_.end()[-1 - kPatience].residual / 2)) {
    return fails(fmt::format("the residual did not halve in {} iterations", kPatience));
  }
  return false;
}

}  // namespace gridsolve::multigrid
