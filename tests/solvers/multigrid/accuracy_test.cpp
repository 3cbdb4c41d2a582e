#include <gmock/gmock.h>

#include "tests/solvers/multigrid/solved.hpp"

namespace gridsolve {
namespace {

using testing::HasSubstr;

void expect_promise_kept(const std::vector<NamedProblem>& problems, Index most_iterations) {
  for (const auto& [name, problem] : problems) {
    SCOPED_TRACE(testing::Message() << name << ' ' << problem.grid.size.nx << 'x' << problem.grid.size.ny);
    const Solved solved(problem);
    const Errors errors = solved.errors();
    EXPECT_EQ(solved.outcome.status, Status::kConverged) << solved.outcome.reason;
    EXPECT_LE(errors.field, 1e-6);
    EXPECT_LE(errors.flux, 1e-5);
    // These two start a million ranges away from their answers, and so have twice as many digits to find.
    const bool far = name == "weak_anchor" || name == "millikelvin";
    EXPECT_LE(solved.outcome.iterations, most_iterations + (far ? 6 : 0));
  }
}

TEST(Multigrid, SolvesUniformProblemsInTenIterations) {
  for (const Extent size : {Extent{131, 97}, {64, 64}, {5, 1500}, {1500, 5}}) {
    expect_promise_kept(uniform_problems(size), 10);
  }
  for (const Extent size : {Extent{65, 65}, {90, 71}})
    expect_promise_kept(uniform_problems(size, Centering::kNode), 10);
}

TEST(Multigrid, SolvesHardProblemsInTwentyFive) {
  expect_promise_kept(hard_problems({131, 97}), 25);
  expect_promise_kept(hard_problems({96, 100}, Centering::kNode), 25);
}

TEST(Multigrid, SolvesGridsOfOneOrTwoLevels) {
  for (const Extent size : {Extent{3, 3}, {4, 7}, {13, 13}, {3, 200}, {300, 3}})
    expect_promise_kept(uniform_problems(size), 10);
  for (const Extent size : {Extent{1, 400}, {400, 1}, {2, 2}})
    expect_promise_kept({{"mixed", problem_named("mixed", size)}}, 10);
}

TEST(Multigrid, SolvesALongStripThatIsBarelyAnchored) {
  expect_promise_kept({{"weak_anchor", problem_named("weak_anchor", {20000, 5})}}, 10);
}

// The range is tiny beside the field, and the rounding of the residual is felt through a weak anchor.
TEST(Multigrid, ResolvesMicrokelvinInAWeaklyCooledComposite) {
  for (const Extent size : {Extent{10, 5}, {229, 40}, {120, 70}, {61, 150}}) {
    Problem problem = problem_named("two_phases", size);
    problem.edges[kLeft] = {{.condition = {.convection = Convection{{0.1}, {293.15}}}}};
    problem.edges[kRight] = {{.condition = {.flux = InputField{0.01}}}};
    const Solved solved(problem);
    EXPECT_EQ(solved.outcome.status, Status::kConverged) << solved.outcome.reason;
    EXPECT_LE(solved.errors().field, std::max(1e-6, solved.outcome.accuracy.value_or(0))) << size.nx;
  }
}

TEST(Multigrid, TakesNoMoreIterationsOnLargerGrids) {
  for (const std::string name : {"heated", "segments", "torus", "flat_cells", "holes", "thin_wall"}) {
    const Outcome small = Solved(problem_named(name, {256, 255})).outcome;
    const Outcome large = Solved(problem_named(name, {1021, 1024})).outcome;
    EXPECT_EQ(large.status, Status::kConverged) << name;
    EXPECT_LE(large.iterations, small.iterations + 2) << name;
  }
}

TEST(Multigrid, TurnsToAlgebraicLevelsOnlyWhereItMust) {
  const auto hierarchy = [](const std::string& name) {
    return std::get<std::string>(Solved(problem_named(name, {300, 250})).outcome.facts.at("hierarchy"));
  };
  EXPECT_EQ(hierarchy("tall_cells"), "structured");
  EXPECT_EQ(hierarchy("holes"), "structured");
  EXPECT_EQ(hierarchy("checkerboard"), "structured+algebraic");
  EXPECT_EQ(hierarchy("turning_grain"), "algebraic");
}

TEST(Multigrid, SaysWhenRoundingLimitsFluxesThatStillBalance) {
  Problem problem = problem_named("checkerboard", {75, 90});
  for (auto& edge : problem.edges) edge = {{.condition = {.flux = InputField{0}}}};
  problem.edges[kLeft] = {{.condition = {.value = InputField{293.15}}}};
  problem.edges[kRight] = {{.condition = {.value = InputField{293.1501}}}};
  problem.source = {};
  EXPECT_THAT(Solved(problem).outcome.reason, HasSubstr("limits the fluxes"));
}

TEST(Multigrid, KeepsThePromiseOrSaysWhatSinglePrecisionCost) {
  for (const auto list : {uniform_problems, hard_problems}) {
    for (const auto& [name, problem] : list({75, 90}, Centering::kCell)) {
      SCOPED_TRACE(name);
      const Solved solved(problem, {.precision = Precision::kFloat32});
      const Errors errors = solved.errors();
      EXPECT_EQ(solved.outcome.status, Status::kConverged) << solved.outcome.reason;
      EXPECT_LE(errors.field, std::max(1e-6, 2 * solved.outcome.accuracy.value_or(1)));
      if (errors.field > 1e-6 || errors.flux > 1e-4) {
        EXPECT_THAT(solved.outcome.reason, HasSubstr("float32"));
      }
    }
  }
}

}  // namespace
}  // namespace gridsolve
