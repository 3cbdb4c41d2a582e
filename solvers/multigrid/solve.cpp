#include "solvers/multigrid/solve.hpp"

#include <fmt/core.h>

#include <limits>

#include "layouts/row_major.hpp"
#include "solvers/multigrid/cost_meter.hpp"
#include "solvers/multigrid/judge.hpp"
#include "solvers/multigrid/strategy.hpp"

namespace gridsolve::multigrid {
namespace {

// A uniform problem is spared the pass through memory.
Scales first_scales(const System& system, Backend& backend, bool uniform) {
  if (!uniform || backend.magnitudes().rhs_norm == 0) return {system, backend};
  const Coefficients<double> c = system.interior().value_or(Interior{}).coefficients;
  Scales scales;
  scales.weakest = (2 * c.east + 2 * c.north + c.leak) / 4;
  if (c.east > 0 && c.north > 0) scales.anisotropy = c.east / c.north;
  return scales;
}

}  // namespace

void solve(const System& system, Backend& backend, const SolverSettings& settings, const Monitor& monitor,
           Outcome& outcome) {
  if (auto* ranks = dynamic_cast<Collective*>(&backend)) return ranks->solve(settings, monitor, outcome);
  const double start = backend.clock(),
               earlier_seconds = outcome.history.empty() ? 0 : outcome.history.back().seconds;
  const bool tests = !settings.sweeps,
             uniform = system.interior() && !backend.execution().stored_coefficients;
  const Index limit =
      settings.sweeps.value_or(settings.max_iterations.value_or(std::numeric_limits<Index>::max()));
  const Index check_every = settings.check_every.value_or(tests ? 1 : 0);
  const auto seconds = [&] { return backend.clock() - start - outcome.seconds_setup; };

  CostMeter meter{element_bytes(settings.precision),
                  LoadedSystem<float, RowMajor>::array_count(uniform ? system.interior() : std::nullopt)};
  Executors executors;
  backend.provide(executors);
  meter.watch(executors);
  const Scales scales = first_scales(system, backend, uniform);
  Judge judge(system, backend, settings, scales);
  Strategy strategy = first_strategy(system, uniform, scales);
  std::unique_ptr<Iteration> iteration;
  const auto set_up = [&](double since) {
    meter.on = false;
    iteration.reset();
    if (const double bytes = algebraic_bytes(system, strategy); bytes > 0 && monitor.require_memory) {
      monitor.require_memory(bytes);
    }
    iteration = make_iteration(strategy, system, executors, scales, backend.magnitudes().square_scale,
                               settings.precision);
    judge.begin(strategy);
    meter.on = true;
    outcome.seconds_setup += backend.clock() - since;
  };
  set_up(start);

  outcome.status = Status::kInterrupted;
  for (bool settled = false; outcome.iterations < limit;) {
    const Advance advance = iteration->advance(settled);
    judge.observe(advance);
    settled = judge.settled();
    outcome.updates += advance.updates;
    ++outcome.iterations;
    if (getenv("TRACE"))
      fmt::print("{:3} {} wide={} cg={} r={:.2e}{} change={:.2e} exch={:.2e} range={:.2e} t={:.4f}\n",
                 outcome.iterations, hierarchy_name(system, strategy), strategy.wide, strategy.conjugate,
                 advance.residual, advance.refreshed ? "*" : " ", advance.largest_change,
                 advance.exchange_change, advance.highest - advance.lowest, seconds());
    if (check_every > 0 && outcome.iterations % check_every == 0) {
      outcome.history.push_back({outcome.iterations, judge.norm(), earlier_seconds + seconds()});
      if (tests && judge.ends(outcome)) break;
    }
    if (outcome.iterations == limit) break;
    const auto remaining = tests ? std::nullopt : std::optional<double>(limit - outcome.iterations);
    if (monitor.proceed && !monitor.proceed(outcome, remaining)) break;
    if (const auto next = judge.slow() ? next_strategy(system, strategy, scales) : std::nullopt) {
      strategy = *next;
      set_up(backend.clock());
    }
  }
  if (outcome.status == Status::kInterrupted && outcome.iterations >= limit) end_at_limit(outcome, settings);

  const double rhs_norm = backend.magnitudes().rhs_norm;
  outcome.residual = judge.inspected().residual / (rhs_norm > 0 ? rhs_norm : 1);
  outcome.facts.insert({{"hierarchy", hierarchy_name(system, strategy)},
                        {"levels", iteration->levels()},
                        {"acceleration", strategy.conjugate ? "conjugate-gradients" : "none"},
                        {"hierarchy_precision", strategy.wide ? "float64" : "float32"}});
  if (hierarchy_name(system, strategy) == std::string_view("structured")) outcome.level_costs = meter.levels;
  outcome.seconds_solve = seconds();
}

}  // namespace gridsolve::multigrid
