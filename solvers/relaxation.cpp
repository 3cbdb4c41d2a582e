#include "solvers/relaxation.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "solvers/errors.hpp"
#include "solvers/omega.hpp"
#include "solvers/stopping.hpp"

namespace gridsolve {
namespace {

Order order_of(Method method) {
  if (method == Method::kJacobi) return Order::kSimultaneous;
  return method == Method::kGaussSeidel ? Order::kLexicographic : Order::kColoured;
}

// The length of the next pass. Passes end at a check where they can, as they then need no replay, and share
// the way there evenly.
Index next_pass(Index done, Index limit, Index fuse, Index check_every) {
  const Index to_check = check_every > 0 ? check_every - done % check_every : greater(limit, fuse);
  const Index way = lesser(limit - done, to_check < fuse ? fuse - (fuse - to_check) % check_every : to_check);
  return ceil_div(way, ceil_div(way, fuse));
}

}  // namespace

Relaxation relaxation_for(const System& system, const SolverSettings& settings) {
  const Order order = order_of(settings.method);
  if (settings.omega) {
    if (!(0 < *settings.omega && *settings.omega < 2)) {
      throw InputError(fmt::format("solver.omega: {} is not between 0 and 2", *settings.omega));
    }
    return {order, *settings.omega};
  }
  // Undamped, Jacobi never settles the checkerboard mode of a part with nothing to anchor it.
  if (order == Order::kSimultaneous) return {order, system.singular() ? 0.9 : 1};
  return {order, settings.optimal_omega || settings.method == Method::kSor ? optimal_omega(system) : 1};
}

void relax(const System& system, Backend& backend, const SolverSettings& settings, const Monitor& monitor,
           Outcome& outcome) {
  const Topology topology = system.topology();
  const Order order = order_of(settings.method);
  Stopping stopping(system, backend, settings);
  const bool tests = !settings.sweeps;
  const Index limit =
      settings.sweeps.value_or(settings.max_iterations.value_or(std::numeric_limits<Index>::max() / 2));
  const Index check_every = settings.check_every.value_or(tests ? kDefaultCheckEvery : 0);
  const Index fuse = backend.execution().fuse.value_or(1), first = outcome.iterations;
  const double start = backend.clock(),
               earlier_seconds = outcome.history.empty() ? 0 : outcome.history.back().seconds;
  const Index in_flight = fuse * backend.passes_in_flight();

  // Runs sweeps (done, end], and returns the totals of their checks.
  const auto run = [&](Index done, Index end, Index every) {
    std::vector<double> totals;
    bool undoable = tests && every > 0 && round_up(done + 1, every) < end;
    for (Index sweeps = 0; done < end; done += sweeps) {
      sweeps = next_pass(done, end, fuse, every);
      Pass pass = plan_pass(topology, order, done, sweeps, every, settings.stop);
      pass.undoable = std::exchange(undoable, false);
      pass.deferred = done + sweeps < end;
      ++outcome.passes;
      outcome.fuse = std::max<int>(outcome.fuse, sweeps);
      outcome.ledger.record(pass);
      totals = backend.run(pass);
    }
    return totals;
  };
  // Returns whether the solve ends within these sweeps, in which case they are replayed up to there.
  const auto advance = [&](Index sweeps) {
    const Index done = outcome.iterations;
    const std::vector<double> totals = run(done, done + sweeps, check_every);
    const double seconds = totals.empty() ? 0 : earlier_seconds + backend.clock() - start;
    for (const double total : totals) {
      outcome.iterations = round_up(outcome.iterations + 1, check_every);
      outcome.history.push_back({outcome.iterations, stopping.norm_of(total), seconds});
      if (!tests || !stopping.ends(outcome)) continue;
      if (outcome.iterations < done + sweeps) {
        backend.undo();
        run(done, outcome.iterations, 0);
      }
      return true;
    }
    outcome.iterations = done + sweeps;
    return false;
  };
  const auto proceeds = [&] {
    if (tests && monitor.warn && !outcome.history.empty()) {
      // The first second says little about the speed.
      const double seconds = outcome.history.back().seconds - earlier_seconds;
      const auto warning =
          seconds > 1 ? stopping.warning(outcome, seconds / (outcome.iterations - first)) : std::nullopt;
      if (warning) monitor.warn(*warning);
    }
    return !monitor.proceed ||
           monitor.proceed(outcome, tests ? stopping.remaining(outcome) : limit - outcome.iterations);
  };

  outcome.status = Status::kInterrupted;
  while (outcome.iterations < limit &&
         !advance(next_pass(outcome.iterations, limit, in_flight, check_every))) {
    if (outcome.iterations < limit && !proceeds()) break;
  }
  if (outcome.status == Status::kInterrupted && outcome.iterations >= limit) end_at_limit(outcome, settings);
  outcome.seconds_solve = backend.clock() - start;
  outcome.updates = (outcome.iterations - first) * system.free_points();
}

}  // namespace gridsolve
