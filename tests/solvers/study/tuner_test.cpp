#include "solvers/study/tuner.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace gridsolve {
namespace {

constexpr Extent kGrid{4096, 4096};
constexpr Freedom kAll{true, true, true, true, true};
const ExecutionSettings kStart{.threads = 2, .block = Extent{1024, 16}, .fuse = 32};

// A made-up machine, which likes morton, 512x128, strips and 12 fused sweeps.
std::optional<Trial> made_up(const ExecutionSettings& execution) {
  const auto off = [](double value, double best) { return std::abs(std::log(value / best)); };
  const Extent block = execution.block.value_or(kGrid);
  return Trial{execution, 1 + off(block.nx, 512) + off(block.ny, 128) + off(execution.fuse.value_or(1), 12) +
                              (execution.layout != "morton") + (execution.partition != Partition::kStrips)};
}

const Trial kFirst = made_up(kStart).value_or(Trial{});

TEST(Tuner, FindsTheBestOfEverySetting) {
  const Tuning tuning = tune(kGrid, kFirst, kAll, made_up);
  EXPECT_EQ(tuning.best.seconds, 1);
  EXPECT_DOUBLE_EQ(tuning.speedup, kFirst.seconds);
}

TEST(Tuner, LeavesAloneWhatTheUserChose) {
  ExecutionSettings expected = kStart;
  expected.fuse = 12;
  EXPECT_EQ(tune(kGrid, kFirst, {false, false, true, false, false}, made_up).best.execution, expected);
}

TEST(Tuner, IsNotFooledByAMachineThatSpeedsUp) {
  const Timer faster_now = [](const ExecutionSettings& execution) { return Trial{execution, 1}; };
  EXPECT_EQ(tune(kGrid, {kStart, 2}, kAll, faster_now).best.execution, kStart);
}

TEST(Tuner, KeepsTheStartIfNothingElseRuns) {
  const Timer refuses = [](const ExecutionSettings&) { return std::nullopt; };
  EXPECT_EQ(tune(kGrid, kFirst, kAll, refuses).best.execution, kStart);
}

}  // namespace
}  // namespace gridsolve
