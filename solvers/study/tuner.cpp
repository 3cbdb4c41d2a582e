#include "solvers/study/tuner.hpp"

#include <algorithm>
#include <cmath>

#include "layouts/all.hpp"
#include "solvers/relaxation.hpp"

namespace gridsolve {
namespace {

// A candidate has to win by more than timings wander.
constexpr double kMargin = 1.02;

class Search {
 public:
  Search(const Trial& start, const Timer& timer) : timer_(timer), tuning_{start}, tried_{start.execution} {}

  const ExecutionSettings& best() const { return tuning_.best.execution; }
  const Tuning& result() const { return tuning_; }

  template <class Setting, class Value>
  void vary(Setting ExecutionSettings::*setting, const std::vector<Value>& values) {
    for (const Value& value : values) {
      ExecutionSettings candidate = best();
      candidate.*setting = value;
      if (std::ranges::count(tried_, candidate) > 0) continue;
      tried_.push_back(candidate);
      if (!wins(measure(candidate))) continue;
      // The machine's speed drifts, so the winner has to beat the holder again, back to back.
      if (const std::optional<Trial> holder = measure(best())) tuning_.best = *holder;
      if (const std::optional<Trial> again = measure(candidate); again && wins(again)) {
        tuning_.speedup *= tuning_.best.seconds / again->seconds;
        tuning_.best = *again;
      }
    }
  }

 private:
  bool wins(const std::optional<Trial>& trial) const {
    return trial && trial->seconds * kMargin < tuning_.best.seconds;
  }

  std::optional<Trial> measure(const ExecutionSettings& execution) {
    ++tuning_.trials;
    return timer_(execution);
  }

  const Timer& timer_;
  Tuning tuning_;
  std::vector<ExecutionSettings> tried_;
};

// Widths that divide the grid into equal parts, as ragged blocks waste memory.
std::vector<Extent> other_widths(Extent grid, Extent block) {
  std::vector<Extent> shapes;
  for (const Index widest : {Index{128}, Index{512}, Index{2048}, grid.nx}) {
    const Index width = round_up(ceil_div(grid.nx, ceil_div(grid.nx, widest)), kLineElements);
    shapes.push_back({lesser(width, grid.nx), block.ny});
  }
  return shapes;
}

std::vector<Extent> other_heights(Extent grid, Extent block) {
  std::vector<Extent> shapes;
  for (const Index height : {8, 32, 128}) shapes.push_back({block.nx, lesser(height, grid.ny)});
  return shapes;
}

}  // namespace

Trial time_trial(const System& system, const SolverSettings& solver, const BackendPlan& plan) {
  constexpr double kLongEnough = 0.02;
  const std::unique_ptr<Backend> backend = make_backend(system, plan);
  const ExecutionSettings execution = backend->execution();
  SolverSettings brief = solver;
  // The checks are timed too, as often as the real solve will make them.
  if (!solver.sweeps && !plan.multigrid) brief.check_every = solver.check_every.value_or(kDefaultCheckEvery);
  const auto seconds_for = [&](Index sweeps) {
    brief.sweeps = sweeps;
    const Outcome outcome = solve(system, *backend, brief);
    return std::pair{outcome.seconds_solve, greater(outcome.iterations, 1)};
  };
  // No pass of the real solve is longer than the way to the next check, or to its end.
  const Index most = solver.sweeps.value_or(0) > 0 ? *solver.sweeps : Index{1} << 30;
  const Index fuse = plan.multigrid ? 3 : execution.fuse.value_or(1);
  const Index way = brief.check_every.value_or(most),
              pass = way < fuse ? fuse : ceil_div(way, ceil_div(way, fuse));
  const double first = seconds_for(lesser(pass, most)).first;
  const Index passes =
      plan.multigrid ? 1 : static_cast<Index>(std::ceil(kLongEnough / std::max(first, 1e-6)));
  double best = INFINITY;
  for (int round = 0; round < 2; ++round) {
    const auto [seconds, iterations] = seconds_for(lesser(pass * passes, most));
    best = std::min(best, seconds / iterations);
  }
  return {execution, best};
}

Tuning tune(Extent grid, const Trial& start, Freedom freedom, const Timer& timer) {
  Search search(start, timer);
  const bool cuda = start.execution.backend == BackendKind::kCuda;
  if (freedom.fuse) search.vary(&ExecutionSettings::fuse, std::vector{1, 4, 8, 12, 16, 24, 32, 48, 64});
  if (freedom.layout) {
    search.vary(&ExecutionSettings::layout,
                std::vector<std::string>(kLayoutNames.begin(), kLayoutNames.end()));
  }
  if (freedom.block) {
    search.vary(&ExecutionSettings::block, other_widths(grid, search.best().block.value_or(grid)));
    search.vary(&ExecutionSettings::block, other_heights(grid, search.best().block.value_or(grid)));
  }
  if (freedom.partition && !cuda && start.execution.threads > 1) {
    search.vary(&ExecutionSettings::partition, std::vector{Partition::kTiles, Partition::kStrips});
  }
  if (freedom.cuda_threads && cuda) {
    search.vary(&ExecutionSettings::cuda_threads,
                std::vector<Extent>{{32, 4}, {32, 8}, {32, 16}, {64, 4}, {128, 2}, {256, 1}});
  }
  return search.result();
}

}  // namespace gridsolve
