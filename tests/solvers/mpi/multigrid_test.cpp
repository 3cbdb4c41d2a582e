#include <gmock/gmock.h>

#include "solvers/mpi/ownership.hpp"
#include "solvers/mpi/world.hpp"
#include "solvers/solve.hpp"
#include "tests/solvers/mpi/followers.hpp"
#include "tests/support/problems/problems.hpp"

namespace gridsolve::mpi {
namespace {

void expect_the_answer_of_one_process(const std::string& name, Extent size,
                                      const ExecutionSettings& execution) {
  SCOPED_TRACE(name + ", " + std::to_string(size.nx) + "x" + std::to_string(size.ny));
  const Followers followers(name, size);
  const System& system = followers.system();
  const auto alone = gridsolve::make_backend(system, plan_backend(system, {}, {.threads = 1}));
  const auto spread = mpi::make_backend(system, plan_backend(system, {}, execution));
  const Outcome expected = solve(system, *alone, {}), outcome = solve(system, *spread, {});
  EXPECT_EQ(outcome.status, expected.status) << outcome.reason;
  EXPECT_NEAR(outcome.iterations, expected.iterations, 2);
  EXPECT_EQ(outcome.facts, expected.facts);
  // A stale halo only slows convergence, but it shows here.
  EXPECT_NEAR(outcome.history.front().norm, expected.history.front().norm,
              1e-3 * expected.history.front().norm);

  const std::vector<double> u = field_of(*spread, system), wanted = field_of(*alone, system);
  const auto [lowest, highest] = std::ranges::minmax(wanted);
  double worst = 0;
  for (std::size_t p = 0; p < u.size(); ++p)
    worst = combine(Norm::kMaxChange, worst, std::abs(u[p] - wanted[p]));
  EXPECT_LE(worst, 1e-6 * (highest - lowest));
}

// Odd and even heights, at which ranks merge after one, two or three levels.
Extent size_number(Index i) { return {37 + i % 4, (kFewestMultigridRows << i % 3) * world().size + i % 5}; }

TEST(MultigridOnRanks, SolvesEveryProblemAsOneProcessDoes) {
  Index i = 0;
  for (const auto list : {uniform_problems, hard_problems}) {
    for (const NamedProblem& each : list({8, 8}, Centering::kCell)) {
      // Between them, 2 and 3 ranks take every problem, and so do 4 and 6.
      if ((++i % 2 == 0) == (world().size % 3 == 0)) continue;
      expect_the_answer_of_one_process(each.name, size_number(i / 2 + world().size),
                                       {.threads = 1, .layout = i % 4 < 2 ? "blocked" : "morton"});
    }
  }
}

TEST(MultigridOnRanks, SharesEachRanksRowsAmongThreads) {
  for (const char* name : {"torus", "torus_with_jumps"}) {
    // The taller strips leave room to work between the wedges that wait for the halo.
    for (const Index rows : {121, 251}) {
      expect_the_answer_of_one_process(name, {24'321 / rows, rows * world().size + 1},
                                       {.threads = 2, .layout = "row-major"});
    }
  }
}

TEST(MultigridOnRanks, RunsOnTheEmulatedGpu) {
  expect_the_answer_of_one_process(world().size % 2 == 0 ? "ring_y" : "smooth",
                                   {8, kFewestMultigridRows * world().size + 1}, {BackendKind::kCuda});
}

TEST(MultigridOnRanks, GathersCoarseLevelsOntoEverFewerRanks) {
  const auto levels = ownership_of_levels({{{100}, {1001}}, {1, 7}});
  std::map<Index, int> owners;
  for (const auto& [height, level] : levels) {
    Index next = 0;
    for (const Interval rows : level.owned) {
      if (rows.size() == 0) continue;
      EXPECT_EQ(std::exchange(next, rows.end), rows.begin);
      ++owners[height];
    }
    EXPECT_EQ(next, height);
  }
  for (const auto& [height, count] : {std::pair{1001, 7}, {501, 7}, {251, 3}, {126, 1}, {1, 1}}) {
    EXPECT_EQ(owners[height], count);
  }
}

}  // namespace
}  // namespace gridsolve::mpi
