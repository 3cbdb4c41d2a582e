// However sweeps are grouped into passes, a solve must end where the plain loop does.
#include <gtest/gtest.h>

#include "solvers/reference/random_system.hpp"
#include "solvers/reference/reference.hpp"
#include "solvers/solve.hpp"

namespace gridsolve {
namespace {

constexpr Extent kGrid{41, 23};
constexpr Method kMethods[] = {Method::kJacobi, Method::kGaussSeidel, Method::kRedBlack, Method::kSor};

struct FusedSolve {
  FusedSolve(const System& system, const SolverSettings& settings, int fuse, const Monitor& monitor = {})
      : plan(plan_backend(system, settings, {.fuse = fuse})), u(kGrid.count()) {
    const auto backend = make_backend(system, plan);
    outcome = solve(system, *backend, settings, monitor);
    backend->read(whole(kGrid), u.data());
    rhs_norm = backend->magnitudes().rhs_norm;
  }

  BackendPlan plan;
  Outcome outcome;
  std::vector<double> u;
  double rhs_norm;
};

reference::RandomSystem random_system() { return {{{kGrid.nx}, {kGrid.ny}}, Form::kPoisson, 7}; }

TEST(Passes, StopAtTheFirstCheckThatMeetsTheTolerance) {
  const auto system = random_system();
  for (const Method method : kMethods) {
    const FusedSolve plain(system, {.method = method, .sweeps = 1}, 1);
    const std::vector<reference::Norms> norms = reference::relax(system, plain.plan, 60).norms;
    for (const Norm norm : {Norm::kResidual, Norm::kMaxChange, Norm::kMeanChange, Norm::kL2Change}) {
      const auto norm_after = [&](Index sweep) {
        const reference::Norms& after = norms.at(sweep - 1);
        const double values[] = {after.residual / plain.rhs_norm, after.max_change,
                                 after.sum_change / system.free_points(), after.l2_change};
        return values[static_cast<int>(norm)];
      };
      for (const auto& [check_every, fuse] : {std::pair{1, 1}, {1, 16}, {3, 7}, {10, 4}}) {
        const double tolerance = 1.000001 * norm_after(30);
        Index expected = check_every;
        while (norm_after(expected) > tolerance) expected += check_every;

        const FusedSolve run(
            system, {.method = method, .stop = norm, .tolerance = tolerance, .check_every = check_every},
            fuse);
        EXPECT_EQ(run.outcome.status, Status::kConverged);
        ASSERT_EQ(run.outcome.iterations, expected);
        EXPECT_EQ(run.u, reference::relax(system, run.plan, expected).u);
        ASSERT_EQ(std::ssize(run.outcome.history), expected / check_every);
        for (const Check& check : run.outcome.history)
          EXPECT_NEAR(check.norm / norm_after(check.iteration), 1, 1e-10);
      }
    }
  }
}

TEST(Passes, RunExactlyTheSweepsAskedFor) {
  const auto system = random_system();
  for (const Method method : kMethods) {
    for (const Index sweeps : {0, 1, 5, 8, 27}) {
      const FusedSolve run(system, {.method = method, .max_iterations = 3, .sweeps = sweeps}, 8);
      EXPECT_EQ(run.outcome.status, Status::kCompleted);
      EXPECT_EQ(run.outcome.updates, sweeps * system.free_points());
      EXPECT_EQ(run.outcome.passes, ceil_div(sweeps, 8));
      EXPECT_EQ(run.u, reference::relax(system, run.plan, sweeps).u);
    }
  }
}

TEST(Passes, LeaveTheReportedIterateWhenInterrupted) {
  const auto system = random_system();
  const Monitor monitor{[](const Outcome& so_far, std::optional<double>) { return so_far.iterations < 10; }};
  const FusedSolve run(system, {.method = Method::kJacobi, .tolerance = 0, .check_every = 1}, 4, monitor);
  EXPECT_EQ(run.outcome.status, Status::kInterrupted);
  EXPECT_EQ(run.outcome.iterations, 12);
  EXPECT_EQ(run.u, reference::relax(system, run.plan, 12).u);
}

TEST(Passes, NeverCallAnOverflowedFieldDone) {
  const FusedSolve run(random_system(), {.method = Method::kJacobi, .omega = 1.9, .sweeps = 2000}, 8);
  EXPECT_EQ(run.outcome.status, Status::kNotConverged);
}

}  // namespace
}  // namespace gridsolve
