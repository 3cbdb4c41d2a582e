#include "solvers/study/counters.hpp"

#include <gmock/gmock.h>

#include "solvers/cpu/choices.hpp"
#include "solvers/reference/random_system.hpp"
#include "solvers/study/cpu_model.hpp"

namespace gridsolve {
namespace {

Facts counters_of(Form form, const SolverSettings& solver, const ExecutionSettings& execution) {
  const reference::RandomSystem system({{200}, {120}}, form, 1);
  const BackendPlan plan = plan_backend(system, solver, execution);
  const std::unique_ptr<Backend> backend = make_backend(system, plan);
  const Outcome outcome = solve(system, *backend, solver);
  Facts counters = model_counters({system, plan, backend->execution(), outcome, 2.0});
  counters["updates"] = outcome.updates;
  return counters;
}

double figure(const Facts& facts, const char* name) { return number_in(facts, name).value_or(NAN); }

const SolverSettings kJacobi{.method = Method::kJacobi, .sweeps = 16};

TEST(Counters, FollowThePassesThatRan) {
  const Facts counters = counters_of(Form::kPoisson, kJacobi, {.threads = 1, .fuse = 1});
  EXPECT_EQ(figure(counters, "flops"), 5 * figure(counters, "updates"));
  EXPECT_EQ(figure(counters, "bytes"), 16 * 200 * 120 * 32);
  EXPECT_EQ(figure(counters, "gb_per_s"), figure(counters, "bytes") / 2e9);
  EXPECT_EQ(figure(counters, "halo_bytes"), 0);
  EXPECT_EQ(figure(counters, "shared_cache_lines"), 0);
  EXPECT_THAT(text_in(counters, "modelled").value_or(""), testing::HasSubstr("halo_bytes"));
}

TEST(Counters, IntensityRisesWithFusionAndFallsWithStoredCoefficients) {
  for (const Method method : {Method::kJacobi, Method::kRedBlack, Method::kGaussSeidel}) {
    const auto intensity = [&](int fuse, bool stored) {
      const ExecutionSettings execution{.threads = 2, .fuse = fuse, .stored_coefficients = stored};
      return figure(counters_of(Form::kLaplace, {.method = method, .sweeps = 16}, execution),
                    "arithmetic_intensity");
    };
    EXPECT_GT(intensity(8, false), 4 * intensity(1, false));
    EXPECT_LT(intensity(1, true), intensity(1, false));
    EXPECT_LT(intensity(8, true), intensity(8, false));
  }
}

TEST(Counters, AreAbsentWhereNothingRan) {
  EXPECT_FALSE(counters_of(Form::kLaplace, {.method = Method::kJacobi, .sweeps = 0}, {}).contains("bytes"));
}

CpuModel model_of(Extent grid, Order order, ExecutionSettings execution, Index cache = 32 << 20) {
  const Topology topology{{grid.nx}, {grid.ny}};
  const BackendPlan plan{.relaxation = {order}, .execution = std::move(execution)};
  return {{topology, 1, 8}, order, cpu::choose_execution(topology, Interior{}, plan), cache};
}

const Pass kOneSweep{{Stage{}}};

TEST(Counters, StreamingStoresAreNotFetched) {
  const auto bytes_a_point = [](Index width, Index cache) {
    const ExecutionSettings execution{.threads = 1, .block = Extent{width, 8}, .fuse = 1};
    return model_of({4096, 4096}, Order::kSimultaneous, execution, cache).work_of(kOneSweep).read / 4096 /
           4096;
  };
  EXPECT_EQ(bytes_a_point(4096, 32 << 20), 8);
  EXPECT_EQ(bytes_a_point(4096, 1 << 30), 16);
  EXPECT_EQ(bytes_a_point(16, 32 << 20), 16);
}

TEST(Division, TilesTalkLessThanStripsAndBlocksShareNoLines) {
  const auto model = [](const char* layout, Partition partition) {
    return model_of(
        {1600, 1600}, Order::kSimultaneous,
        {.threads = 16, .layout = layout, .block = Extent{20, 20}, .fuse = 1, .partition = partition});
  };
  EXPECT_EQ(model("blocked", Partition::kStrips).work_of(kOneSweep).halo, 2 * 15 * 1600 * 8);
  EXPECT_EQ(model("blocked", Partition::kTiles).work_of(kOneSweep).halo, 2 * 6 * 1600 * 8);
  EXPECT_EQ(model("blocked", Partition::kTiles).shared_cache_lines(1), 0);
}

// With the automatic choices, the busiest thread does little more than its share, overlaps included.
TEST(Division, ManyThreadsAreKeptBusy) {
  for (const int threads : {16, 64}) {
    for (const Extent grid : {Extent{4096, 4096}, {8191, 6007}, {16384, 16384}}) {
      for (const Order order : {Order::kSimultaneous, Order::kColoured, Order::kLexicographic}) {
        const Pass pass = plan_pass({{grid.nx}, {grid.ny}}, order, 0, 8, 0, Norm::kResidual);
        const Work work = model_of(grid, order, {.threads = threads}).work_of(pass);
        EXPECT_LT(std::ranges::max(work.updates) * threads / (8.0 * grid.count()), 1.3)
            << threads << " threads on " << grid.nx << "x" << grid.ny << ", order "
            << static_cast<int>(order);
      }
    }
  }
}

}  // namespace
}  // namespace gridsolve
