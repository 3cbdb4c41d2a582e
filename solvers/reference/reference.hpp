// Obvious serial loops: the truth that everything else is tested against. They share no formula with it.
#pragma once

#include <vector>

#include "solvers/backend.hpp"

namespace gridsolve::reference {

// A whole system in plain row-major arrays.
struct DenseSystem {
  explicit DenseSystem(const System& system);

  Topology topology;
  std::vector<Coefficients<double>> equations;
  std::vector<double> start;
};

// Norms after one sweep. The residual is absolute.
struct Norms {
  double residual = 0, max_change = 0, sum_change = 0, l2_change = 0;

  // What Backend::run returns for a check of that sweep.
  double total(Norm norm, double square_scale) const;
};

struct Relaxed {
  std::vector<double> u;
  std::vector<Norms> norms;  // one a sweep
};

// Sweeps from the system's start, in the plan's precision.
Relaxed relax(const System& system, const BackendPlan& plan, Index sweeps);

}  // namespace gridsolve::reference
