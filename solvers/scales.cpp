#include "solvers/scales.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "solvers/multigrid/steps.hpp"

namespace gridsolve {
namespace {

const char* name_of(Precision precision) { return precision == Precision::kFloat64 ? "float64" : "float32"; }

}  // namespace

double epsilon_of(Precision precision) {
  return precision == Precision::kFloat64 ? std::numeric_limits<double>::epsilon()
                                          : std::numeric_limits<float>::epsilon();
}

Scales::Scales(const System& system, Backend& backend) {
  using namespace multigrid;
  const Topology topology = system.topology();
  const Totals totals = backend.inspect(topology, whole(topology.extent()));
  const Magnitudes magnitudes = backend.magnitudes();
  if (!(totals[kLargestInverse] > 0)) return;
  residual = magnitudes.root_of(totals[kDefectSquares]);
  rounding = magnitudes.root_of(totals[kRoundingSquares]);
  exchange = totals[kExchange] / magnitudes.square_scale;
  imbalance = totals[kNetDefect] / magnitudes.square_scale;
  anchoring = totals[kAnchoring];
  range = totals[kHighest] + totals[kMinusLowest];
  size = std::max(totals[kHighest], totals[kMinusLowest]);
  weakest = 0.25 / totals[kLargestInverse];
  contrast = totals[kLargestDiagonal] * totals[kLargestInverse];
  if (totals[kShareX] > 0 && totals[kShareY] > 0) anisotropy = totals[kShareX] / totals[kShareY];
}

void report_accuracy(Outcome& outcome, double error, const Scales& scales, Precision precision) {
  const bool has_range = error < scales.range / 4;
  if (has_range) outcome.accuracy = error / scales.range;
  if (outcome.status != Status::kConverged) return;
  std::vector<std::string> limits;
  if (!has_range) {
    if (error > 0)
      outcome.reason = fmt::format("the field is constant to within {:.0e}, which is as close as {} gets",
                                   4 * error, name_of(precision));
    return;
  }
  if (error > kFieldAccuracy * scales.range)
    limits.push_back(fmt::format("the field to about {:.0e} of its range", error / scales.range));
  // Beside a good conductor, a flux is the difference of nearly equal values. Their errors may cancel in the
  // balance.
  const double lost =
      std::max(std::abs(scales.imbalance), scales.anchoring * epsilon_of(precision) * scales.size / 4);
  if (scales.anchoring > 0 && lost > 2 * kFluxAccuracy * scales.exchange) {
    limits.push_back(fmt::format("the fluxes, which may be out by {:.0e} of their total",
                                 lost / std::max(lost, scales.exchange)));
  }
  if (!limits.empty())
    outcome.reason = fmt::format("rounding in {} limits {}", name_of(precision), fmt::join(limits, ", and "));
}

void end_at_limit(Outcome& outcome, const SolverSettings& settings) {
  outcome.status = settings.sweeps ? Status::kCompleted : Status::kNotConverged;
  if (!settings.sweeps)
    outcome.reason = fmt::format("it reached the limit of {} iterations", outcome.iterations);
}

std::string unreachable_tolerance(double tolerance, double reached, Precision precision) {
  return fmt::format(
      "rounding in {} keeps the norm near {:.1e}, above the tolerance of {:g}; without a tolerance the "
      "solver stops when the answer is right",
      name_of(precision), reached, tolerance);
}

}  // namespace gridsolve
