// The steps from one level to the next.
#pragma once

#include "solvers/multigrid/algebraic/schedule.hpp"

namespace gridsolve::algebraic {

struct Interpolation {
  static constexpr int kMaxWeights = 4;

  // A row a fine point. Weights are multiples of 2^-24, and sum to exactly 1 where no leak is near.
  SparseRows weights;
  Point coarse_points;
};

// Chooses the coarse points, and how the others follow from them.
Interpolation interpolation_for(const Graph& fine, const Schedule& schedule);

// The transpose of the weights.
SparseRows restriction_for(const Interpolation& interpolation);

// R A P, summed in float64.
Graph galerkin_product(const SparseRows& restriction, const Graph& fine, const SparseRows& weights);

}  // namespace gridsolve::algebraic
