#include "solvers/stopping.hpp"

#include <gmock/gmock.h>

#include "tests/solvers/multigrid/solved.hpp"

namespace gridsolve {
namespace {

using testing::HasSubstr;

constexpr std::array kMethods{Method::kMultigrid, Method::kJacobi, Method::kGaussSeidel, Method::kRedBlack,
                              Method::kSor};

// Both ways of iterating, as far as multigrid goes.
const std::array<std::string, 2> kUniformAndNot{"heated", "holes"};

TEST(Stopping, RelaxationsKeepThePromiseToo) {
  for (const std::string name :
       {"plate", "mixed", "insulated", "millikelvin", "tiny_units", "torus", "anchored_conductor", "holes"}) {
    for (const Method method : {Method::kJacobi, Method::kGaussSeidel, Method::kSor}) {
      for (const Norm stop : {Norm::kResidual, Norm::kMaxChange}) {
        SCOPED_TRACE(testing::Message()
                     << name << ' ' << static_cast<int>(method) << ' ' << static_cast<int>(stop));
        const Solved solved(problem_named(name, {23, 18}), {.method = method, .stop = stop});
        const Errors errors = solved.errors();
        EXPECT_EQ(solved.outcome.status, Status::kConverged) << solved.outcome.reason;
        EXPECT_LE(errors.field, 1e-6);
        EXPECT_LE(errors.flux, 1e-5);
      }
    }
  }
}

// Their fast modes die away, and what is left moves too slowly to show.
TEST(Stopping, RelaxationsAreNotFooledByAModeThatTheyCannotMove) {
  Problem lukewarm = problem_named("weak_anchor", {16, 16});
  lukewarm.initial = {4};
  for (const Problem& problem : {problem_named("island", {16, 16}), lukewarm}) {
    for (const Precision precision : {Precision::kFloat64, Precision::kFloat32}) {
      const Solved solved(problem,
                          {.method = Method::kRedBlack, .precision = precision, .max_iterations = 20000});
      EXPECT_EQ(solved.outcome.status, Status::kNotConverged);
    }
  }
}

TEST(Stopping, SinglePrecisionSweepsEndAtTheirFloorAndOwnUpToIt) {
  for (const Method method : {Method::kJacobi, Method::kSor}) {
    const Solved solved(problem_named("plate", {40, 33}),
                        {.method = method, .precision = Precision::kFloat32});
    EXPECT_EQ(solved.outcome.status, Status::kConverged);
    EXPECT_THAT(solved.outcome.reason, HasSubstr("float32"));
    EXPECT_LE(solved.errors().field, solved.outcome.accuracy.value_or(0));
  }
}

TEST(Stopping, AToleranceIsMetByTheTrueResidual) {
  for (const std::string& name : kUniformAndNot) {
    for (const double tolerance : {1e-3, 1e-8, 1e-12}) {
      const Solved solved(problem_named(name, {120, 90}), {.tolerance = tolerance});
      const std::vector<Check>& history = solved.outcome.history;
      EXPECT_EQ(solved.outcome.status, Status::kConverged);
      EXPECT_LE(relative_residual(*solved.backend), tolerance);
      EXPECT_NEAR(solved.outcome.residual / relative_residual(*solved.backend), 1, 0.05);
      EXPECT_TRUE(history.size() == 1 || history.end()[-2].norm > tolerance);
    }
  }
}

TEST(Stopping, MultigridMeasuresItsOwnChange) {
  for (const std::string& name : kUniformAndNot) {
    const Problem problem = problem_named(name, {70, 50});
    const Solved before(problem, {.sweeps = 1});
    const std::vector<double> old = before.field(), now = Solved(problem, {.sweeps = 2}).field();
    double largest = 0, sum = 0, squares = 0;
    for (std::size_t p = 0; p < now.size(); ++p) {
      const double change = std::abs(now[p] - old[p]);
      largest = std::max(largest, change), sum += change, squares += change * change;
    }
    for (const auto& [stop, norm] : {std::pair{Norm::kMaxChange, largest},
                                     {Norm::kMeanChange, sum / before.system.free_points()},
                                     {Norm::kL2Change, std::sqrt(squares)}}) {
      const Outcome outcome = Solved(problem, {.stop = stop, .check_every = 2, .sweeps = 2}).outcome;
      ASSERT_EQ(outcome.history.size(), 1U);
      EXPECT_NEAR(outcome.history[0].norm / norm, 1, 1e-4);
    }
  }
}

TEST(Stopping, AToleranceBelowRoundingEndsPromptlyWithTheReason) {
  for (const std::string& name : kUniformAndNot) {
    for (const Method method : kMethods) {
      for (const auto& [precision, tolerance] :
           {std::pair{Precision::kFloat64, 1e-20}, {Precision::kFloat32, 1e-10}}) {
        const Outcome outcome = Solved(problem_named(name, {20, 17}),
                                       {.method = method, .precision = precision, .tolerance = tolerance})
                                    .outcome;
        EXPECT_EQ(outcome.status, Status::kNotConverged);
        EXPECT_THAT(outcome.reason, HasSubstr("above the tolerance"));
        EXPECT_LE(outcome.iterations, method == Method::kMultigrid ? 20 : 20000);
      }
    }
  }
}

TEST(Stopping, DivergenceAndTheLimitEndWithTheirReasons) {
  const Problem problem = problem_named("plate", {40, 40});
  const Outcome diverged = Solved(problem, {.method = Method::kJacobi, .omega = 1.05}).outcome;
  EXPECT_EQ(diverged.status, Status::kNotConverged);
  EXPECT_THAT(diverged.reason, HasSubstr("diverged"));
  EXPECT_LE(diverged.iterations, 500);
  for (const Method method : kMethods) {
    const Outcome cut = Solved(problem, {.method = method, .max_iterations = 2}).outcome;
    EXPECT_EQ(cut.status, Status::kNotConverged);
    EXPECT_THAT(cut.reason, HasSubstr("limit of 2"));
  }
}

TEST(Stopping, AZeroRightHandSideOrAConstantAnswerIsNoTrouble) {
  for (const Method method : kMethods) {
    for (const bool stored : {false, true}) {
      for (const auto& [edge, start] : {std::pair{0.0, 0.0}, {0, 3}, {7, 0}, {7, 7}}) {
        SCOPED_TRACE(testing::Message()
                     << static_cast<int>(method) << ' ' << stored << ' ' << edge << ' ' << start);
        Problem problem = problem_named("plate", {21, 18});
        for (auto& segments : problem.edges) segments.front().condition.value = InputField{edge};
        problem.initial = {start};
        const Solved solved(problem, {.method = method}, {.threads = 1, .stored_coefficients = stored});
        EXPECT_EQ(solved.outcome.status, Status::kConverged) << solved.outcome.reason;
        EXPECT_THAT(solved.field(), testing::Each(testing::DoubleNear(edge, 1e-11)));
        EXPECT_LE(solved.outcome.iterations, method == Method::kMultigrid ? 16 : 10000);
      }
    }
  }
}

TEST(Stopping, MultigridStaysAtTheAnswerHoweverLongItRuns) {
  for (const std::string name : {"torus", "torus_with_jumps", "pore"}) {
    const Solved solved(problem_named(name, {45, 38}), {.sweeps = 200});
    EXPECT_EQ(solved.outcome.status, Status::kCompleted);
    EXPECT_EQ(solved.outcome.iterations, 200);
    EXPECT_LE(solved.errors().field, 1e-9) << name;
  }
}

TEST(Stopping, MultigridResumesFromAnInterruption) {
  for (const std::string& name : kUniformAndNot) {
    const Monitor two{.proceed = [](const Outcome& so_far, auto) { return so_far.iterations < 2; }};
    const Solved solved(problem_named(name, {90, 80}), {}, {.threads = 1}, two);
    EXPECT_EQ(solved.outcome.status, Status::kInterrupted);
    const Outcome rest = solve(solved.system, *solved.backend, {}, {}, solved.outcome);
    EXPECT_EQ(rest.status, Status::kConverged);
    EXPECT_EQ(std::ssize(rest.history), rest.iterations);
    EXPECT_LE(solved.errors().field, 1e-6);
  }
}

// The speed is made up, so that no clock is involved.
TEST(Stopping, ASlowMethodKnowsEarlyHowLongItWillTakeAndNamesMultigrid) {
  const Problem problem = problem_named("plate", {128, 128});
  const SolverSettings settings{.method = Method::kRedBlack};
  const double needed = Solved(problem, settings).outcome.iterations;
  Solved early(problem, {.method = Method::kRedBlack, .max_iterations = 256});
  Stopping stopping(early.system, *early.backend, settings);
  ASSERT_FALSE(stopping.ends(early.outcome));
  EXPECT_NEAR(std::log(stopping.remaining(early.outcome).value_or(1) / needed), 0, std::log(2));
  EXPECT_EQ(stopping.warning(early.outcome, 600 / needed), std::nullopt);
  EXPECT_THAT(stopping.warning(early.outcome, 36000 / needed).value_or(""), HasSubstr("multigrid"));
  EXPECT_EQ(stopping.warning(early.outcome, 36000 / needed), std::nullopt);
}

}  // namespace
}  // namespace gridsolve
