// What `converged` promises by default, and the sizes that it is judged against.
#pragma once

#include <string>

#include "solvers/solve.hpp"

namespace gridsolve {

inline constexpr double kFieldAccuracy = 1e-6;  // of the field's range
// Of the gross exchange. That makes 1e-5 of the largest flux, even where much of it cancels.
inline constexpr double kFluxAccuracy = 1e-6;

// The spacing of numbers near 1.
double epsilon_of(Precision precision);

// Of the system and the iterate, over the free points, in the system's units. Norms are 2-norms.
struct Scales {
  Scales() = default;
  // One pass through memory.
  Scales(const System& system, Backend& backend);

  double residual = 0;
  double rounding = 0;   // times epsilon, about the least residual that a stored field can have
  double exchange = 0;   // the gross flow between the free points and what anchors them
  double imbalance = 0;  // the sum of the residuals
  double anchoring = 0;  // the conductance through which that exchange flows
  double range = 0;
  double size = 0;        // the largest magnitude
  double weakest = 0;     // the conductance of the worst material
  double contrast = 1;    // the best over the worst
  double anisotropy = 1;  // the typical conductance along x over that along y
};

// Sets the accuracy from an estimate of the largest error, with a note where it is short of the promise.
void report_accuracy(Outcome& outcome, double error, const Scales& scales, Precision precision);

// For a solve that has run all the iterations that it may.
void end_at_limit(Outcome& outcome, const SolverSettings& settings);

std::string unreachable_tolerance(double tolerance, double reached, Precision precision);

}  // namespace gridsolve
