#include <gtest/gtest.h>

#include "solvers/cpu/backend.hpp"
#include "solvers/cpu/caches.hpp"
#include "solvers/reference/random_system.hpp"
#include "solvers/reference/reference.hpp"
#include "solvers/reference/verify.hpp"

namespace gridsolve {
namespace {

class OnTarget : public testing::TestWithParam<std::string> {
 protected:
  // --gtest_random_seed=N draws other trials.
  static std::vector<reference::Trial> trials(Extent largest, std::uint64_t seed) {
    return reference::every_combination({.simd = GetParam()}, largest,
                                        seed + 100 * GTEST_FLAG_GET(random_seed));
  }

  static void expect_match(const reference::Trial& trial) {
    EXPECT_EQ(reference::mismatch(cpu::make_backend, trial), std::nullopt) << describe(trial);
  }
};

TEST_P(OnTarget, MatchesTheReferenceOnTinyGrids) {
  for (const auto& trial : trials({20, 20}, 1)) expect_match(trial);
}

TEST_P(OnTarget, MatchesTheReferenceAcrossStrips) {
  for (const auto& trial : trials({1100, 24}, 2)) expect_match(trial);
}

TEST_P(OnTarget, MatchesTheReferenceAcrossSlabs) {
  for (const auto& trial : trials({110, 200}, 3)) expect_match(trial);
}

// Gauss-Seidel puts its stages in the lanes only in a deep pass.
TEST_P(OnTarget, MatchesTheReferenceInDeepPassesAcrossChunksAndSlabs) {
  int turn = 0;
  for (auto trial : trials({400, 260}, 6)) {
    if (trial.plan.relaxation.order == Order::kSimultaneous || ++turn % 7 != 0) continue;
    trial.plan.execution.fuse = trial.sweeps = 8 + turn % 13;
    expect_match(trial);
  }
}

// On a short ring a deep pass crosses each seam many times.
TEST_P(OnTarget, MatchesTheReferenceAroundOddRings) {
  for (const Extent largest : {Extent{12, 12}, {90, 70}, {1100, 16}}) {
    int turn = 0;
    for (auto trial : trials(largest, 7)) {
      if (trial.plan.relaxation.order != Order::kColoured || ++turn % 2 != 0) continue;
      const auto odd_ring = [](Axis axis) { return Axis{greater(axis.size, 2) | 1, true}; };
      if (turn % 5 != 0) trial.topology.x = odd_ring(trial.topology.x);
      if (turn % 5 != 1) trial.topology.y = odd_ring(trial.topology.y);
      trial.plan.execution.fuse = trial.sweeps = 2 + turn % 17;
      expect_match(trial);
    }
  }
}

TEST_P(OnTarget, MatchesTheReferenceWithAutomaticChoicesAndDeepPasses) {
  int turn = 0;
  for (auto trial : trials({150, 90}, 4)) {
    if (++turn % 7 != 0) continue;
    trial.plan.execution.block.reset();
    trial.plan.execution.fuse = turn % 2 == 0 ? std::optional(45) : std::nullopt;
    trial.sweeps = 47;
    expect_match(trial);
  }
}

TEST(ManyThreads, MatchTheReferenceWithAutomaticChoices) {
  int turn = 0;
  for (auto trial : reference::every_combination({}, {700, 700}, 5)) {
    if (++turn % 23 != 0) continue;
    trial.plan.execution.block.reset();
    trial.plan.execution.threads = turn % 2 == 0 ? 16 : 64;
    EXPECT_EQ(reference::mismatch(cpu::make_backend, trial), std::nullopt) << describe(trial);
  }
}

TEST(ManyThreads, KeepSeveralGaussSeidelPassesInFlight) {
  int turn = 0;
  for (const int threads : {2, 5, 16, 64}) {
    for (const Form form : {Form::kPoisson, Form::kStored}) {
      const Index fuse = 5 + 4 * turn, check_every = 3 + turn++;
      const reference::RandomSystem system({{30 + 7 * turn}, {300 + 3 * threads}}, form, turn);
      const BackendPlan plan{
          Precision::kFloat64, {Order::kLexicographic}, false, {.threads = threads, .fuse = fuse}};
      const auto backend = cpu::make_backend(system, plan);
      ASSERT_GT(backend->passes_in_flight(), 1);
      const Index sweeps = std::min(backend->passes_in_flight(), 5) * fuse - 2;
      const Norm norm = form == Form::kStored ? Norm::kResidual : Norm::kMaxChange;
      const std::vector<double> start = reference::field_of(*backend, system);
      std::vector<double> totals;
      for (Index done = 0; done < sweeps; done += fuse) {
        Pass pass = plan_pass(system.topology(), Order::kLexicographic, done, lesser(fuse, sweeps - done),
                              check_every, norm);
        pass.undoable = done == 0;
        pass.deferred = done + fuse < sweeps;
        totals = backend->run(pass);
      }

      const reference::Relaxed expected = reference::relax(system, plan, sweeps);
      EXPECT_EQ(reference::field_of(*backend, system), expected.u) << threads;
      ASSERT_EQ(std::ssize(totals), sweeps / check_every);
      for (Index i = 0; i < std::ssize(totals); ++i) {
        const auto& norms = expected.norms.at((i + 1) * check_every - 1);
        EXPECT_NEAR(totals[i] / norms.total(norm, backend->magnitudes().square_scale), 1, 1e-10);
      }
      backend->undo();
      EXPECT_EQ(reference::field_of(*backend, system), start);
    }
  }
}

// Only such grids take the prefetches and the streaming stores.
TEST(PastTheCache, MatchesTheReference) {
  constexpr Index kWidth = 1203, kBytesAPoint = 3 * sizeof(double);
  const Index height = cpu::caches().capacity(2) / kBytesAPoint / kWidth + 9;
  if (height > 4000) GTEST_SKIP() << "the cache is too large to outgrow quickly";
  for (const auto& [fuse, block] : {std::pair{1, Extent{32, 32}}, {1, {601, 7}}, {2, {250, 32}}}) {
    const ExecutionSettings execution{.threads = 2, .block = block, .fuse = fuse};
    const reference::Trial trial{{{kWidth}, {height}},
                                 Form::kPoisson,
                                 1,
                                 {Precision::kFloat64, {Order::kSimultaneous}, false, execution},
                                 2};
    EXPECT_EQ(reference::mismatch(cpu::make_backend, trial), std::nullopt) << describe(trial);
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, OnTarget, testing::ValuesIn(cpu::simd_targets()),
                         [](const auto& target) { return target.param; });

}  // namespace
}  // namespace gridsolve
