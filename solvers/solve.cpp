#include "solvers/solve.hpp"

#include <cmath>

#include "solvers/confirm.hpp"
#include "solvers/multigrid/solve.hpp"
#include "solvers/relaxation.hpp"

namespace gridsolve {

BackendPlan plan_backend(const System& system, const SolverSettings& solver,
                         const ExecutionSettings& execution) {
  if (solver.method == Method::kMultigrid) return {solver.precision, {}, true, execution};
  return {solver.precision, relaxation_for(system, solver), false, execution};
}

double relative_residual(Backend& backend) {
  return backend.magnitudes().relative_residual(backend.run(residual_pass()).front());
}

Outcome solve(const System& system, Backend& backend, const SolverSettings& settings, const Monitor& monitor,
              Outcome so_far) {
  Outcome outcome{.iterations = so_far.iterations, .history = std::move(so_far.history)};
  if (settings.method == Method::kMultigrid) {
    multigrid::solve(system, backend, settings, monitor, outcome);
  } else {
    relax(system, backend, settings, monitor, outcome);
    outcome.residual = relative_residual(backend);
  }
  // A vector maximum may drop a NaN, and a fixed number of sweeps is not checked at all.
  if (!std::isfinite(outcome.residual) && outcome.status != Status::kInterrupted) {
    outcome.status = Status::kNotConverged;
    outcome.reason = "the iteration diverged";
  }
  if (backend.execution().backend == BackendKind::kCuda) confirm_on_host(system, backend, settings, outcome);
  return outcome;
}

}  // namespace gridsolve
