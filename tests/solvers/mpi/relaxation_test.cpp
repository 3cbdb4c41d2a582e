#include <gmock/gmock.h>

#include "solvers/mpi/choices.hpp"
#include "solvers/mpi/world.hpp"
#include "solvers/reference/verify.hpp"
#include "solvers/solve.hpp"
#include "tests/solvers/mpi/followers.hpp"

namespace gridsolve::mpi {
namespace {

using reference::Trial;

// Every `stride`th trial, each rank count taking different ones. Returns how many had work for all ranks.
int expect_reference_bits(const std::vector<Trial>& trials, std::size_t stride) {
  int ran = 0;
  for (std::size_t i = world().size % stride; i < trials.size(); i += stride) {
    Trial trial = trials[i];
    if (usable_ranks(trial.topology, trial.plan, world().size) < world().size) continue;
    if (trial.plan.execution.threads > 2) trial.plan.execution.threads = 1;
    const Followers followers(trial.topology, trial.form, trial.seed);
    EXPECT_EQ(reference::mismatch(mpi::make_backend, trial), std::nullopt) << describe(trial);
    ++ran;
  }
  return ran;
}

TEST(Ranks, MatchTheReferenceWhereHalosSpanSeveralRanks) {
  EXPECT_GT(expect_reference_bits(reference::every_combination({}, {40, 40}, world().size), 1), 200);
}

TEST(Ranks, MatchTheReferenceWhereTheInteriorOverlapsTheExchange) {
  EXPECT_GT(expect_reference_bits(reference::every_combination({}, {300, 300}, world().size), 7), 25);
}

// Their halos are shallower than their stages are many.
TEST(Ranks, MatchTheReferenceAroundOddRings) {
  for (const Extent largest : {Extent{24, 24}, {150, 150}}) {
    std::vector<Trial> trials = reference::every_combination({}, largest, 10 + world().size);
    std::erase_if(trials, [](const Trial& trial) { return trial.plan.relaxation.order != Order::kColoured; });
    for (Trial& trial : trials) {
      for (Axis* axis : {&trial.topology.x, &trial.topology.y}) *axis = {greater(axis->size, 2) | 1, true};
    }
    EXPECT_GT(expect_reference_bits(trials, 1), 60);
  }
}

TEST(Ranks, MatchTheReferenceOnTheEmulatedGpu) {
  EXPECT_GT(
      expect_reference_bits(reference::every_combination({BackendKind::kCuda}, {70, 70}, world().size), 7),
      25);
}

// Many passes keep Gauss-Seidel's pipeline full, and a stop inside a pass replays it.
TEST(Ranks, StopAtTheSameSweepWithTheSameBitsAsOneProcess) {
  const Followers followers({{71, true}, {131, false}}, Form::kStored, 3);
  const System& system = followers.system();
  for (const Method method : {Method::kJacobi, Method::kGaussSeidel, Method::kRedBlack, Method::kSor}) {
    for (const SolverSettings& settings :
         {SolverSettings{.method = method, .tolerance = 1e-7, .check_every = 1},
          {.method = method, .check_every = 17}}) {
      const BackendPlan plan = plan_backend(system, settings, {.threads = 1, .fuse = 5});
      const auto alone = gridsolve::make_backend(system, plan), spread = mpi::make_backend(system, plan);
      const Outcome expected = gridsolve::solve(system, *alone, settings);
      const Outcome outcome = gridsolve::solve(system, *spread, settings);
      EXPECT_EQ(outcome.status, Status::kConverged);
      EXPECT_EQ(outcome.iterations, expected.iterations);
      EXPECT_NEAR(outcome.residual, expected.residual, 1e-12 * expected.residual);
      EXPECT_TRUE(field_of(*spread, system) == field_of(*alone, system));
    }
  }
}

TEST(Ranks, ReplayGaussSeidelOnTheEmulatedGpuFromBeforeThePassesInFlight) {
  const Followers followers({{9}, {16 * Index{world().size}}}, Form::kStored, 5);
  const System& system = followers.system();
  const SolverSettings settings{.method = Method::kGaussSeidel, .tolerance = 1e-2, .check_every = 3};
  const auto alone = gridsolve::make_backend(system, plan_backend(system, settings, {.threads = 1}));
  const auto spread =
      mpi::make_backend(system, plan_backend(system, settings, {.backend = BackendKind::kCuda, .fuse = 2}));
  EXPECT_EQ(gridsolve::solve(system, *spread, settings).iterations,
            gridsolve::solve(system, *alone, settings).iterations);
  EXPECT_TRUE(field_of(*spread, system) == field_of(*alone, system));
}

// The scaling model in the manual: a pass costs one message to each neighbour, as deep as its stages.
TEST(Ranks, CountTheMessagesAndBytesThatTheModelGives) {
  if (world().size == 1) return;
  const Followers followers({{300}, {240}}, Form::kPoisson, 1);
  const System& system = followers.system();
  for (const auto& [order, depth] : {std::pair{Order::kSimultaneous, 5}, {Order::kColoured, 10}}) {
    const BackendPlan plan{.relaxation = {order}, .execution = {.threads = 1, .fuse = 5}};
    const auto backend = mpi::make_backend(system, plan);
    for (int pass = 0; pass < 3; ++pass)
      backend->run(plan_pass(system.topology(), order, 0, 5, 0, Norm::kResidual));
    Facts machine, counters;
    backend->describe(machine, counters);
    const auto [across, up] = choose_spread(system.topology(), plan, world().size).decomposition.ranks();
    const Index sides = (across - 1) * up + across * (up - 1), corners = (across - 1) * (up - 1);
    const Index points = 2 * depth * ((across - 1) * 240 + (up - 1) * 300) + 4 * corners * depth * depth;
    EXPECT_EQ(machine.at("ranks"), Fact(Index{world().size}));
    EXPECT_EQ(counters.at("mpi_messages"), Fact(3 * (2 * sides + 4 * corners)));
    EXPECT_EQ(counters.at("mpi_bytes"), Fact(3 * 8 * points));
  }
}

}  // namespace
}  // namespace gridsolve::mpi
