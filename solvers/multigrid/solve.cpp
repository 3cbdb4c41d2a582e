#include "solvers/multigrid/solve.hpp"

#include <limits>

#include "layouts/row_major.hpp"
#include "solvers/multigrid/cost_meter.hpp"
#include "solvers/multigrid/judge.hpp"
#include "solvers/multigrid/strategy.hpp"

namespace gridsolve::multigrid {
namespace {

// Enough to choose a strategy by, without a pass through memory.
Scales uniform_scales(const System& system, const Coefficients<double>& interior) {
  Scales scales;
  scales.weakest = (2 * interior.east + 2 * interior.north + interior.leak) / 4;
  if (interior.east > 0 && interior.north > 0) scales.anisotropy = interior.east / interior.north;
  const auto [nx, ny] = system.topology().extent();
  scales.anchoring = interior.leak * nx * ny;
  for (const Rect side : sides_of({nx, ny})) {
    std::vector<double> leak(side.count()), inverse = leak;
    assemble_line(system, side, {{nullptr, nullptr, nullptr, nullptr, leak.data(), nullptr, inverse.data()}});
    for (Index p = 0; p < side.count(); ++p) scales.anchoring += inverse[p] > 0 ? leak[p] : scales.weakest;
  }
  return scales;
}

void check_memory(const System& system, const Strategy& strategy, const Scales& scales,
                  const Backend& backend, const Monitor& monitor) {
  if (const double bytes = algebraic_bytes(system, strategy); bytes > 0)
    return monitor.require_memory(bytes, "algebraic multigrid");
  const double more =
      backend.holds_levels_on_host() ? unforeseen_bytes(system, strategy, scales.anisotropy) : 0;
  if (more > 0) monitor.require_memory(more, "a larger multigrid hierarchy");
}

}  // namespace

void solve(const System& system, Backend& backend, const SolverSettings& settings, const Monitor& monitor,
           Outcome& outcome) {
  if (auto* ranks = dynamic_cast<Collective*>(&backend)) return ranks->solve(settings, monitor, outcome);
  const double start = backend.clock(),
               earlier_seconds = outcome.history.empty() ? 0 : outcome.history.back().seconds;
  const std::optional<Interior> interior = interior_for(system.interior(), backend.execution());
  const bool tests = !settings.sweeps, uniform = interior.has_value();
  const Index limit =
      settings.sweeps.value_or(settings.max_iterations.value_or(std::numeric_limits<Index>::max()));
  const Index check_every = settings.check_every.value_or(tests ? 1 : 0);
  const auto seconds = [&] { return backend.clock() - start - outcome.seconds_setup; };

  CostMeter meter{element_bytes(settings.precision), LoadedSystem<float, RowMajor>::array_count(interior)};
  Executors executors;
  backend.provide(executors);
  meter.watch(executors);
  const bool ordinary = backend.magnitudes().rhs_norm > 0 && !system.singular();
  const Scales scales =
      interior && ordinary ? uniform_scales(system, interior->coefficients) : Scales(system, backend);
  Judge judge(system, backend, settings, scales);
  Strategy strategy = first_strategy(system, uniform, scales);
  std::unique_ptr<Iteration> iteration;
  const auto set_up = [&](double since) {
    meter.on = false;
    iteration.reset();
    if (monitor.require_memory) check_memory(system, strategy, scales, backend, monitor);
    iteration = make_iteration(strategy, system, executors, scales, backend.magnitudes().square_scale,
                               settings.precision);
    judge.begin(strategy);
    meter.on = true;
    outcome.seconds_setup += backend.clock() - since;
  };
  set_up(start);

  outcome.status = Status::kInterrupted;
  while (outcome.iterations < limit) {
    const Advance advance = iteration->advance(judge.wants_refresh());
    judge.observe(advance);
    outcome.updates += advance.updates;
    ++outcome.iterations;
    if (check_every > 0 && outcome.iterations % check_every == 0) {
      outcome.history.push_back({outcome.iterations, judge.norm(), earlier_seconds + seconds()});
      if (tests && judge.ends(outcome)) break;
    }
    if (outcome.iterations == limit) break;
    const auto remaining = tests ? std::nullopt : std::optional<double>(limit - outcome.iterations);
    if (monitor.proceed && !monitor.proceed(outcome, remaining)) break;
    if (const auto next = judge.slow() ? next_strategy(system, strategy) : std::nullopt) {
      strategy = *next;
      set_up(backend.clock());
    }
  }
  if (outcome.status == Status::kInterrupted && outcome.iterations >= limit) end_at_limit(outcome, settings);

  outcome.residual = judge.inspected().residual / backend.magnitudes().residual_unit();
  outcome.facts.insert({{"hierarchy", hierarchy_name(system, strategy)},
                        {"levels", iteration->levels()},
                        {"acceleration", strategy.conjugate ? "conjugate-gradients" : "none"},
                        {"hierarchy_precision", strategy.wide ? "float64" : "float32"}});
  if (hierarchy_name(system, strategy) == std::string_view("structured")) outcome.level_costs = meter.levels;
  outcome.seconds_solve = seconds();
}

}  // namespace gridsolve::multigrid
