#include "solvers/reference/verify_multigrid.hpp"

#include <fmt/core.h>

#include <numeric>

#include "solvers/reference/random_system.hpp"
#include "solvers/reference/reference.hpp"
#include "solvers/solve.hpp"

namespace gridsolve::reference {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// rhs_share b - A u at the free points.
Vector residual_of(const DenseSystem& system, const Vector& u, double rhs_share) {
  const auto [nx, ny] = system.topology.extent();
  Vector r(u.size());
  for (Index y = 0; y < ny; ++y) {
    for (Index x = 0; x < nx; ++x) {
      const Index p = y * nx + x;
      const Coefficients<double>& c = system.equations[p];
      if (c.inverse_diagonal == 0) continue;
      r[p] = c.west * (u[y * nx + (x + nx - 1) % nx] - u[p]) + c.east * (u[y * nx + (x + 1) % nx] - u[p]) +
             c.south * (u[(y + ny - 1) % ny * nx + x] - u[p]) + c.north * (u[(y + 1) % ny * nx + x] - u[p]) +
             rhs_share * c.rhs - c.leak * u[p];
    }
  }
  return r;
}

// By plain conjugate gradients, which suit these well-conditioned systems.
Vector solution_of(const DenseSystem& system) {
  Vector u = system.start, r = residual_of(system, u, 1), direction = r;
  for (double squares = dot(r, r), enough = 1e-26 * squares; squares > enough;) {
    const Vector effect = residual_of(system, direction, 0);
    const double step = -squares / dot(direction, effect), before = squares;
    for (std::size_t p = 0; p < u.size(); ++p) {
      u[p] += step * direction[p];
      r[p] += step * effect[p];
    }
    squares = dot(r, r);
    for (std::size_t p = 0; p < u.size(); ++p) direction[p] = r[p] + squares / before * direction[p];
  }
  return u;
}

}  // namespace

std::vector<Trial> multigrid_combinations(const ExecutionSettings& base, Extent largest, std::uint64_t seed) {
  std::vector<Trial> trials = every_combination(base, largest, seed);
  std::erase_if(trials, [](const Trial& trial) {
    return trial.plan.relaxation.order != Order::kColoured || trial.plan.execution.fuse != 1 ||
           trial.form == Form::kLaplace || trial.form == Form::kOverRelaxed;
  });
  for (Trial& trial : trials) {
    // A random source on a torus would have no steady state.
    if (RandomSystem(trial.topology, trial.form, trial.seed).singular()) trial.topology.y.periodic = false;
    trial.plan.relaxation = {};
    trial.plan.multigrid = true;
  }
  return trials;
}

std::optional<std::string> multigrid_mismatch(const BackendFactory& make, const Trial& trial) {
  const RandomSystem system(trial.topology, trial.form, trial.seed);
  const SolverSettings settings{.precision = trial.plan.precision};
  const std::unique_ptr<Backend> backend = make(system, trial.plan);
  const Outcome outcome = solve(system, *backend, settings);
  if (outcome.status != Status::kConverged) return "it did not converge: " + outcome.reason;

  const Vector expected = solution_of(DenseSystem(system));
  const Extent grid = trial.topology.extent();
  const Vector u = field_of(*backend, system);
  const auto [lowest, highest] = std::ranges::minmax(expected);
  const double size = std::max(std::abs(lowest), std::abs(highest));
  const double rounding = trial.plan.precision == Precision::kFloat64 ? 1e-12 : 2e-6;
  for (Index p = 0; p < grid.count(); ++p) {
    if (std::abs(u[p] - expected[p]) <= 1e-6 * (highest - lowest) + rounding * size) continue;
    return fmt::format("u({}, {}) is {}, not {}", p % grid.nx, p / grid.nx, u[p], expected[p]);
  }
  return {};
}

}  // namespace gridsolve::reference
