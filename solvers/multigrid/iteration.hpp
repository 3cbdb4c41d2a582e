// The two ways in which cycles improve the iterate.
#pragma once

#include <memory>

#include "solvers/multigrid/executor.hpp"
#include "solvers/scales.hpp"

namespace gridsolve::multigrid {

struct Strategy {
  bool uniform;           // the back end keeps no coefficient arrays
  bool conjugate;         // cycles precondition conjugate gradients; otherwise they stand alone
  bool wide;              // the hierarchy is in double precision
  Index coarsest_points;  // structured coarsening stops at this size
};

// What one iteration did, in the system's units.
struct Advance {
  double residual;  // carried along with the iterate, and blind to its rounding
  bool refreshed;   // `residual` was worked out anew from the iterate, and may have jumped
  double largest_change, change_sum, change_norm;
  double exchange_change;  // bounds the change in any flux
  double highest, lowest;  // of the points that changed
  Index updates;
};

class Iteration {
 public:
  virtual ~Iteration() = default;

  // With `refresh`, the next iteration starts from the true residual.
  virtual Advance advance(bool refresh) = 0;
  virtual Index levels() const = 0;
};

// Builds the hierarchy. `scales` need be no more than rough.
std::unique_ptr<Iteration> make_iteration(const Strategy& strategy, const System& system,
                                          Executors& executors, const Scales& scales, double square_scale,
                                          Precision precision);

}  // namespace gridsolve::multigrid
