#include <gmock/gmock.h>
#include <omp.h>

#include <ctime>

#include "solvers/study/events.hpp"
#include "solvers/study/machine.hpp"
#include "solvers/study/processor.hpp"

namespace gridsolve {
namespace {

using testing::HasSubstr;
using testing::Optional;

// Virtual machines seldom have hardware counters, but this one needs none.
constexpr Event kTaskClock{"nanoseconds", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK};
constexpr Event kUnknown{"unknown", PERF_TYPE_SOFTWARE, 9999};

void work_for(double seconds) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
  };
  for (const double end = now() + seconds; now() < end;) {
  }
}

TEST(Events, AreSummedOverThreadsOrLeftOut) {
  const Event events[] = {kUnknown, kTaskClock};
  const EventCounters counters(events, 3);
#pragma omp parallel num_threads(3)
  work_for(0.02);
  const Facts totals = counters.totals();
  EXPECT_FALSE(totals.contains("unknown"));
  if (totals.empty()) GTEST_SKIP() << "this kernel gives no perf events at all";
  EXPECT_GT(number_in(totals, "nanoseconds"), 0.055e9);
}

TEST(Placement, NamesACpuForEachThread) {
  const int cpus = static_cast<int>(cores_of_cpus().size());
  EXPECT_THAT(cpus_of_threads(3), testing::AllOf(testing::SizeIs(3), testing::Each(testing::Lt(cpus))));
}

TEST(Placement, WarnsOnlyWhereSharingCouldBeAvoided) {
  const std::vector<int> two_cores_of_two_cpus{0, 1, 0, 1};
  EXPECT_EQ(crowding({0, 1}, two_cores_of_two_cpus), std::nullopt);
  EXPECT_EQ(crowding({0, 1, 2, 3}, two_cores_of_two_cpus), std::nullopt);
  EXPECT_THAT(crowding({0, 2}, two_cores_of_two_cpus), Optional(HasSubstr("2 threads shared 1 core,")));
  EXPECT_THAT(crowding({0, 1, 1}, two_cores_of_two_cpus), Optional(HasSubstr("3 threads shared 2 cores")));
}

TEST(Roofline, TakesTheLowestCeilingThatApplies) {
  const Machine machine{
      {{"processor", "P"}, {"l2_bytes", 1e6}, {"l3_bytes", 1e7}},
      {},
      {},
      {{{"threads", 1.0}, {"memory_gb_per_s", 10.0}, {"l3_gb_per_s", 50.0}, {"gflops_float64", 40.0}},
       {{"threads", 8.0}, {"memory_gb_per_s", 30.0}, {"l3_gb_per_s", 400.0}, {"gflops_float64", 320.0}}},
      {{{"name", "G"}, {"memory_gb_per_s", 1000.0}, {"gflops_float64", 5000.0}}}};
  const auto place = [&](Facts run) {
    run.insert(
        {{"processor", "P"}, {"precision", "float64"}, {"gflops", 5.0}, {"arithmetic_intensity", 0.5}});
    return place_on_roofline(run, machine);
  };
  EXPECT_EQ(place({{"threads", 2.0}}),
            (Facts{{"bound", "memory"}, {"roofline_gflops", 10.0}, {"roofline_fraction", 0.5}}));
  EXPECT_EQ(number_in(place({{"threads", 4.0}}), "roofline_gflops"), 15);
  EXPECT_EQ(text_in(place({{"working_set_bytes", 5e6}}), "bound"), "l3");
  EXPECT_EQ(text_in(place({{"arithmetic_intensity", 8.0}}), "bound"), "arithmetic");
  EXPECT_EQ(number_in(place({{"backend", "cuda"}, {"gpu", "G"}}), "roofline_gflops"), 500);
  EXPECT_TRUE(place({{"processor", "another"}}).empty());
}

}  // namespace
}  // namespace gridsolve
