#include <gmock/gmock.h>

#include "tests/solvers/cuda/emulated.hpp"

namespace gridsolve {
namespace {

using emulation::Schedule;
using reference::Trial;

constexpr Schedule kSchedules[] = {Schedule::kForward, Schedule::kReverse, Schedule::kShuffled};

class Kernels : public Emulated {
 protected:
  // Every `step`th trial. --gtest_random_seed=N draws others.
  static std::vector<Trial> trials(Extent largest, std::uint64_t seed, std::size_t step = 1) {
    const auto all = reference::every_combination(kOnCuda, largest, seed + 100 * GTEST_FLAG_GET(random_seed));
    std::vector<Trial> some;
    for (std::size_t i = 0; i < all.size(); i += step) some.push_back(all[i]);
    return some;
  }

  void expect_match(const Trial& trial) {
    machine.schedule = kSchedules[trial.seed % 3];
    EXPECT_EQ(reference::mismatch(cuda::make_backend, trial), std::nullopt) << describe(trial);
  }
};

TEST_F(Kernels, MatchTheReferenceOnTinyGrids) {
  for (const Trial& trial : trials({12, 12}, 1)) expect_match(trial);
}

// Wide enough for strips that are clear of both edges, and tall enough for several pieces and tiles.
TEST_F(Kernels, MatchTheReferenceAcrossStripsAndTiles) {
  for (const Trial& trial : trials({420, 70}, 2)) expect_match(trial);
}

TEST_F(Kernels, MatchTheReferenceInPassesTooDeepForOneLaunch) {
  for (Trial trial : trials({140, 24}, 3, 11)) {
    machine.shared_bytes_per_block = trial.seed % 2 == 0 ? 64 << 10 : 227 << 10;
    trial.plan.execution.block.reset();
    trial.plan.execution.fuse = 40;
    trial.sweeps = 33;
    expect_match(trial);
  }
}

TEST_F(Kernels, TakeAnyThreadShape) {
  for (const Extent threads : {Extent{1, 1}, {1024, 1}, {1, 1024}, {32, 32}, {33, 31}, {7, 5}}) {
    Trial trial{
        {{37, true}, {150, false}}, Form::kPoisson, 5, {.execution = kOnCuda}, 2, 1, Norm::kMaxChange};
    trial.plan.execution.cuda_threads = threads;
    expect_match(trial);
  }
}

// Shows that the emulation would notice a race, and that no barrier is there for nothing.
TEST_F(Kernels, GoWrongWithoutAnyOneBarrier) {
  const auto goes_wrong = [&] {
    for (const auto& [order, fuse] :
         {std::pair{Order::kSimultaneous, 1}, {Order::kSimultaneous, 3}, {Order::kLexicographic, 2}}) {
      Trial trial{{{70, false}, {40, false}}, Form::kStored, 1, {{}, {order}, false, kOnCuda}, 3, 3};
      trial.plan.execution.fuse = fuse;
      if (reference::mismatch(cuda::make_backend, trial)) return true;
    }
    return false;
  };
  ASSERT_FALSE(goes_wrong());
  const std::set<std::string> barriers = record.barriers;
  EXPECT_THAT(barriers, testing::SizeIs(5));
  for (const std::string& barrier : barriers) {
    machine.ignored_barrier = barrier;
    EXPECT_TRUE(goes_wrong()) << barrier;
  }
}

}  // namespace
}  // namespace gridsolve
