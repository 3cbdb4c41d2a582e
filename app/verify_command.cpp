#include "app/verify_command.hpp"

#include <fmt/core.h>

#include <map>

#include "app/console.hpp"
#include "solvers/reference/verify_multigrid.hpp"

namespace gridsolve {
namespace {

using reference::Trial;

// Tiny grids are all edge, middling ones have several strips and tiles, and large ones keep every core busy.
std::vector<Trial> trials_for(BackendKind backend, bool quick) {
  const ExecutionSettings base{.backend = backend};
  std::vector<Trial> trials;
  // Steps are primes, so that a sample meets every value of each setting.
  const auto take = [&](const std::vector<Trial>& all, std::size_t step) {
    for (std::size_t i = 0; i < all.size(); i += step) trials.push_back(all[i]);
  };
  take(reference::every_combination(base, {20, 20}, 1), quick ? 7 : 1);
  take(reference::every_combination(base, {420, 100}, 2), quick ? 11 : 1);
  if (!quick) take(reference::every_combination(base, {1200, 700}, 3), 17);
  take(reference::multigrid_combinations(base, {150, 110}, 4), quick ? 5 : 1);
  return trials;
}

}  // namespace

int verify_command(BackendKind backend, bool quick) {
  struct Tally {
    int trials = 0, wrong = 0;
  };
  std::map<std::string, Tally> tallies;
  const std::vector<Trial> trials = trials_for(backend, quick);
  int done = 0, wrong = 0;
  for (const Trial& trial : trials) {
    print_transient(fmt::format("trial {} of {}", ++done, trials.size()));
    Tally& tally = tallies[reference::method_of(trial)];
    ++tally.trials;
    const auto mismatch =
        (trial.plan.multigrid ? reference::multigrid_mismatch : reference::mismatch)(make_backend, trial);
    if (!mismatch) continue;
    ++tally.wrong;
    ++wrong;
    print_error(describe(trial) + ": " + *mismatch);
  }

  print_result(fmt::format("{:<14}{:>8}{:>8}\n", "method", "trials", "wrong"));
  for (const auto& [method, tally] : tallies) {
    print_result(fmt::format("{:<14}{:>8}{:>8}\n", method, tally.trials, tally.wrong));
  }
  print_result(wrong == 0 ? fmt::format("All {} trials match the reference.\n", done)
                          : fmt::format("{} of {} trials differ from the reference.\n", wrong, done));
  return wrong == 0 ? 0 : 1;
}

}  // namespace gridsolve
