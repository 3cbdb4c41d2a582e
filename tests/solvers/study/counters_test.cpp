#include "solvers/study/counters.hpp"

#include <gmock/gmock.h>

#include "solvers/cpu/choices.hpp"
#include "solvers/multigrid/cost_meter.hpp"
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

// One level and one trip: a residual, and two colours of relaxation on a plane that stays in cache.
TEST(Counters, MultigridCountsItsFormulasAndPlanes) {
  using namespace multigrid;
  const reference::RandomSystem system({{40}, {20}}, Form::kPoisson, 1);
  const std::unique_ptr<Backend> backend = make_backend(system, {.multigrid = true});
  CostMeter meter{8, 2, true};
  Executors executors;
  backend->provide(executors);
  meter.watch(executors);
  const Topology level = system.topology();
  const auto plane = [&] { return executors.narrow->allocate({level}); };
  const OwnedPlane<float> east = plane(), north = plane(), leak = plane(), inverse = plane(), rhs = plane();
  const OwnedPlane<float> z = executors.narrow->allocate({.topology = level, .lifetime = 4});
  const Relax<float, false> relax{{}, {east, north, {}, {}, leak, inverse}, rhs, z};
  const Rect all = whole(level.extent());
  const Trip<float> trip{level,
                         {{Defect<float>{{}, rhs, 1}, kAllPoints, all},
                          {relax, kEvenEven | kOddOdd, all, 1},
                          {relax, kOddEven | kEvenOdd, all, 2}}};
  for (int i = 0; i < 3; ++i) executors.narrow->run(trip, false);

  ASSERT_EQ(meter.levels.size(), 1);
  const LevelCost& cost = meter.levels[0];
  EXPECT_EQ(cost.flops, 3 * 800 * ((14 + 3) + (14 + 2)));
  EXPECT_EQ(cost.read, 3 * 800 * (2 * 8 + 5 * 4));
  EXPECT_EQ(cost.written, 3 * 800 * 4);
  EXPECT_EQ(cost.across_a_row, 3 * 2 * 40 * (8 + 4));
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
  EXPECT_EQ(bytes_a_point(16, 32 << 20), 8);
  EXPECT_EQ(bytes_a_point(4, 32 << 20), 16);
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
