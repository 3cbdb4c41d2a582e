#include <gmock/gmock.h>

#include <random>

#include "solvers/discrete/discretisation.hpp"
#include "solvers/reference/random_system.hpp"
#include "solvers/reference/verify_multigrid.hpp"
#include "solvers/solve.hpp"
#include "tests/solvers/cuda/emulated.hpp"
#include "tests/support/direct_solve/direct_solve.hpp"
#include "tests/support/problems/problems.hpp"

namespace gridsolve {
namespace {

struct Solved {
  Outcome outcome;
  std::vector<double> u;
};

Solved solved(const System& system, const ExecutionSettings& execution, const SolverSettings& settings = {}) {
  const auto backend = make_backend(system, plan_backend(system, settings, execution));
  const Outcome outcome = solve(system, *backend, settings);
  return {outcome, reference::field_of(*backend, system)};
}

void expect_right(const System& system, const Solved& result) {
  EXPECT_EQ(result.outcome.status, Status::kConverged) << result.outcome.reason;
  const std::vector<double> exact = direct_solve(system);
  const auto [lowest, highest] = std::ranges::minmax(exact);
  EXPECT_LE(max_difference(system, result.u, exact), 1e-6 * (highest - lowest));
}

using CudaMultigrid = Emulated;

TEST_F(CudaMultigrid, SolvesInEveryLayoutAndPrecision) {
  for (const reference::Trial& trial : reference::multigrid_combinations(kOnCuda, {90, 70}, 1)) {
    machine.schedule = emulation::Schedule(trial.seed % 3);
    EXPECT_EQ(reference::multigrid_mismatch(cuda::make_backend, trial), std::nullopt) << describe(trial);
  }
}

TEST_F(CudaMultigrid, IsFoundOutWhenItSolvesOtherEquations) {
  const reference::Trial trial{
      {{20, false}, {20, false}}, Form::kStored, 1, {.multigrid = true, .execution = kOnCuda}};
  const reference::RandomSystem other(trial.topology, trial.form, 2);
  const auto make = [&](const System& /*asked*/, const BackendPlan& plan) {
    return make_backend(other, plan);
  };
  EXPECT_THAT(reference::multigrid_mismatch(make, trial),
              testing::Optional(testing::HasSubstr("the host finds")));
}

TEST_F(CudaMultigrid, SolvesEveryKindOfProblem) {
  for (const auto list : {uniform_problems, hard_problems}) {
    for (const auto& [name, problem] : list({47, 38}, Centering::kCell)) {
      SCOPED_TRACE(name);
      const Discretisation system(problem);
      expect_right(system, solved(system, kOnCuda));
    }
  }
}

TEST_F(CudaMultigrid, GivesTheSameBitsInAnyOrderOfThreadsAndLeavesDeviceMemoryToTheDevice) {
  const Discretisation system(problem_named("torus_with_jumps", {33, 27}));
  const Solved shuffled = solved(system, kOnCuda);
  machine = {.schedule = emulation::Schedule::kReverse, .guard_device_memory = true};
  EXPECT_EQ(solved(system, kOnCuda).u, shuffled.u);
}

TEST_F(CudaMultigrid, HandsAPorousMediumToAlgebraicLevelsOnTheHost) {
  const Extent size{70, 64};
  std::mt19937 random(1);
  std::vector<double> k(size.count());
  for (double& value : k) value = random() % 100 < 59 ? 1 : 1e-6;
  Problem problem = problem_named("two_phases", size);
  problem.conductivity.x.sampler = [read = reader_of(k, size)](const Places& at, double* out) {
    read(at.area, out);
  };
  const Discretisation system(problem);
  const Solved result = solved(system, kOnCuda);
  expect_right(system, result);
  EXPECT_EQ(result.outcome.facts.at("hierarchy"), Fact("algebraic"));
}

// Only here does a thread take several rows.
TEST_F(CudaMultigrid, RunsTheCycleThatTheCpuDoesOnALargeGrid) {
  const Discretisation system(problem_named("mixed", {801, 702}));
  const SolverSettings one_cycle{.sweeps = 1};
  const Solved gpu = solved(system, kOnCuda, one_cycle), cpu = solved(system, {}, one_cycle);
  const auto [lowest, highest] = std::ranges::minmax(cpu.u);
  EXPECT_LE(max_difference(system, gpu.u, cpu.u), 1e-5 * (highest - lowest));
  EXPECT_NEAR(gpu.outcome.residual, cpu.outcome.residual, 1e-3 * cpu.outcome.residual);
}

}  // namespace
}  // namespace gridsolve
