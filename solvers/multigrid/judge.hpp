// Decides, from what each iteration did, when multigrid has finished and when it should try another way.
#pragma once

#include <algorithm>
#include <vector>

#include "solvers/multigrid/iteration.hpp"
#include "solvers/solve.hpp"

namespace gridsolve::multigrid {

class Judge {
 public:
  Judge(const System& system, Backend& backend, const SolverSettings& settings, const Scales& scales);

  // Forgets the iterations so far, which say nothing of this strategy's rate.
  void begin(const Strategy& strategy);
  void observe(const Advance& advance);

  // The norm that `solver.stop` names.
  double norm() const;

  // If the solve ends with the newest entry of the history, sets the status and returns true.
  bool ends(Outcome& outcome);

  bool slow() const;
  // Whether the residual that the iteration carries along has nothing more to tell.
  bool wants_refresh() const;

  // Of the present iterate. It costs a pass through memory, once an iteration at most.
  const Scales& inspected();

 private:
  bool meets_promise();
  bool meets_tolerance(Outcome& outcome);
  double tail() const;
  double error() const;
  double rounding() const { return epsilon_ * size_; }
  double allowed_error() const { return std::max(kFieldAccuracy * range_, rounding()); }
  bool at_floor() const;
  bool may_hide_error() const;
  bool settled() const { return at_floor() && !may_hide_error(); }
  bool stale() const;
  double stray_error() const;
  bool drifted() const;
  double residual_rate(Index iterations) const;

  const System& system_;
  Backend& backend_;
  const SolverSettings& settings_;
  double epsilon_, rhs_norm_;
  Strategy strategy_ = {};
  Scales scales_;
  bool scales_current_ = false, exchange_known_ = false;
  std::vector<Advance> advances_;
  double range_ = 0, size_, start_size_;
  // Since the last true residual: the sum of the largest changes, and the largest residual.
  double travelled_ = 0, peak_residual_ = 0;
  double best_norm_;
  int failures_ = 0;  // checks in a row at which rounding seemed to bar the tolerance
};

}  // namespace gridsolve::multigrid
