// The default method on porous media, against a direct solve.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "solvers/discrete/results.hpp"
#include "solvers/errors.hpp"
#include "solvers/multigrid/algebraic/choice.hpp"
#include "solvers/solve.hpp"
#include "tests/solvers/algebraic/media.hpp"
#include "tests/support/direct_solve/direct_solve.hpp"

namespace gridsolve::algebraic {
namespace {

using testing::HasSubstr;

constexpr Index kMostIterations = 30;

struct Solution {
  Outcome outcome;
  std::vector<double> field;

  std::string hierarchy() const { return std::get<std::string>(outcome.facts.at("hierarchy")); }
};

Solution solved(const System& system, const ExecutionSettings& execution = {}, const Monitor& monitor = {},
                const SolverSettings& settings = {}) {
  const auto backend = make_backend(system, plan_backend(system, settings, execution));
  const Extent grid = system.topology().extent();
  Solution solution{solve(system, *backend, settings, monitor), std::vector<double>(grid.count())};
  backend->read(whole(grid), solution.field.data());
  return solution;
}

Results results_of(const Discretisation& system, const std::vector<double>& field) {
  return compute_results(system, presented_field(system, reader_of(field, system.topology().extent()), true));
}

double named(const NamedValues& values, const std::string& name) {
  return std::map(values.begin(), values.end()).at(name);
}

// What `converged` promises, in few iterations.
Solution expect_right(const Problem& problem, const ExecutionSettings& execution = {}) {
  const Discretisation system(problem);
  Solution solution = solved(system, execution);
  EXPECT_EQ(solution.outcome.status, Status::kConverged) << solution.outcome.reason;
  EXPECT_LE(solution.outcome.iterations, kMostIterations);
  const std::vector<double> exact = direct_solve(system);
  const Results found = results_of(system, solution.field), right = results_of(system, exact);
  const double range = named(right.totals, "max") - named(right.totals, "min");
  EXPECT_LE(max_difference(system, solution.field, exact), 1e-6 * range);
  const double flux = named(right.flux, "left");
  for (const char* edge : {"left", "right"}) {
    EXPECT_NEAR(named(found.flux, edge), named(right.flux, edge), 1e-5 * std::abs(flux)) << edge;
  }
  return solution;
}

class PorousMedia : public testing::TestWithParam<Index> {
 protected:
  static Extent size() { return {GetParam(), GetParam()}; }
};

TEST_P(PorousMedia, TwoPhasesAcrossThePercolationThreshold) {
  for (const auto& [share, contrast] : {std::pair{0.4, 1e7}, {0.59, 1e3}, {0.59, 1e7}, {0.7, 1e5}}) {
    SCOPED_TRACE(testing::Message() << share << " at " << contrast);
    EXPECT_EQ(expect_right(two_phase_problem(random_picture(size(), share), contrast)).hierarchy(),
              "algebraic");
  }
}

TEST_P(PorousMedia, SmoothedBlobs) {
  for (const int blurs : {10, 100}) expect_right(two_phase_problem(random_picture(size(), 0.5, blurs), 1e6));
}

TEST_P(PorousMedia, ThousandsOfIsolatedPores) { expect_right(cut_out_problem(random_picture(size(), 0.63))); }

TEST_P(PorousMedia, MazeOneCellWide) {
  const Maze maze = random_maze({GetParam() + 1, GetParam() + 1});
  expect_right(two_phase_problem(maze.picture, 1e6));
  const Problem problem = cut_out_problem(maze.picture);
  // Dead ends carry nothing, so the cells on the way through are in series.
  const Results results = results_of(Discretisation(problem), expect_right(problem).field);
  EXPECT_NEAR(named(results.totals, "effective_conductivity") * maze.path_cells, 1, 1e-6);
}

INSTANTIATE_TEST_SUITE_P(Small, PorousMedia, testing::Values(256));
// The direct solves take minutes. Run these with --gtest_also_run_disabled_tests.
INSTANTIATE_TEST_SUITE_P(DISABLED_Large, PorousMedia, testing::Values(1024, 2048));

TEST(Porous, NoPathGivesZeroConductivityAndSaysWhy) {
  const Discretisation system(cut_out_problem(random_picture({200, 150}, 0.5)));
  const Solution solution = solved(system);
  EXPECT_EQ(solution.outcome.status, Status::kConverged) << solution.outcome.reason;
  EXPECT_LE(solution.outcome.iterations, kMostIterations);
  EXPECT_LE(max_difference(system, solution.field, direct_solve(system)), 1e-6);
  const Results results = results_of(system, solution.field);
  EXPECT_EQ(named(results.totals, "effective_conductivity"), 0);
  EXPECT_THAT(results.notes, testing::Contains(HasSubstr("no path")));
}

TEST(Porous, OddPeriodicFlanksAndNodes) {
  for (const Centering centering : {Centering::kCell, Centering::kNode}) {
    Problem problem = two_phase_problem(random_picture({150, 131}, 0.59), 1e6);
    problem.grid.centering = centering;
    problem.grid.periodic_y = true;
    problem.edges[kBottom] = problem.edges[kTop] = {};
    expect_right(problem);
  }
}

TEST(Porous, UnanchoredMediumStaysPutAtTheRoundingFloor) {
  Problem problem = two_phase_problem(random_picture({200, 200}, 0.59), 1e6);
  problem.edges[kLeft] = {{.condition = {.flux = InputField{1}}}};
  problem.edges[kRight] = {{.condition = {.flux = InputField{-1}}}};
  const Discretisation system(problem);
  const std::vector<double> exact = expect_right(problem).field;
  const Solution single = solved(system, {}, {}, {.precision = Precision::kFloat32, .sweeps = 50});
  EXPECT_LE(max_difference(system, single.field, exact),
            1e-5 * (std::ranges::max(exact) - std::ranges::min(exact)));
}

TEST(Porous, AnotherLayoutAndTheGpuGetTheSameAnswer) {
  const Problem problem = cut_out_problem(random_picture({90, 70}, 0.65));
  EXPECT_EQ(expect_right(problem, {.layout = "morton"}).hierarchy(), "algebraic");
  EXPECT_EQ(expect_right(problem, {.backend = BackendKind::kCuda}).hierarchy(), "algebraic");
}

TEST(Porous, OnlyFinelyDividedMediaStartWithAlgebraicLevels) {
  const auto divided = [](const Problem& problem) { return finely_divided(Discretisation(problem)); };
  EXPECT_TRUE(divided(two_phase_problem(random_picture({200, 200}, 0.59), 1e3)));
  EXPECT_TRUE(divided(cut_out_problem(random_picture({3000, 6}, 0.7))));
  EXPECT_FALSE(divided(two_phase_problem(random_picture({200, 200}, 0.59), 5)));
  EXPECT_FALSE(divided(two_phase_problem(random_picture({200, 200}, 0.5, 400), 1e6)));
}

TEST(Porous, MemoryIsAskedForByLevelsInDoublePrecision) {
  const Monitor no_room{
      .require_memory = [](double, std::string_view kind) { throw MachineError(std::string(kind)); }};
  const Picture picture = random_picture({200, 200}, 0.5, 400);
  EXPECT_THAT([&] { solved(Discretisation(two_phase_problem(picture, 1e12)), {}, no_room); },
              testing::ThrowsMessage<MachineError>(testing::HasSubstr("larger")));
  EXPECT_NO_THROW(solved(Discretisation(two_phase_problem(picture, 10)), {}, no_room));
}

TEST(Porous, MemoryIsAskedForOnlyByAlgebraicLevels) {
  const Monitor no_room{
      .require_memory = [](double, std::string_view kind) { throw MachineError(std::string(kind)); }};
  const Picture picture = random_picture({100, 100}, 0.59);
  EXPECT_THAT([&] { solved(Discretisation(two_phase_problem(picture, 1e6)), {}, no_room); },
              testing::ThrowsMessage<MachineError>(testing::HasSubstr("algebraic")));
  EXPECT_EQ(solved(Discretisation(two_phase_problem(picture, 2)), {}, no_room).hierarchy(), "structured");
}

}  // namespace
}  // namespace gridsolve::algebraic
