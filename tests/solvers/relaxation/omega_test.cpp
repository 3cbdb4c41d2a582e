#include "solvers/omega.hpp"

#include <numbers>

#include "solvers/solve.hpp"
#include "tests/solvers/discrete/problems.hpp"

namespace gridsolve {
namespace {

Problem held_all_round(const Grid& grid) {
  Problem problem = insulated(grid);
  for (const Side side : {kLeft, kRight, kBottom, kTop}) set_edge(problem, side, value(side == kTop ? 1 : 0));
  return problem;
}

Index sor_sweeps(const System& system, std::optional<double> omega, Index most) {
  const SolverSettings settings{
      .method = Method::kSor, .omega = omega, .tolerance = 1e-9, .max_iterations = most, .check_every = 8};
  return solve(system, *make_backend(system, plan_backend(system, settings, {.threads = 1})), settings)
      .iterations;
}

TEST(OptimalOmega, IsYoungsOnARectangle) {
  const Discretisation system(held_all_round({{301, 41}, 300, 40, {}, Centering::kNode}));
  const double rate = (std::cos(std::numbers::pi / 300) + std::cos(std::numbers::pi / 40)) / 2;
  EXPECT_NEAR(optimal_omega(system), 2 / (1 + std::sqrt(1 - rate * rate)), 1e-8);
}

TEST(OptimalOmega, ComesNearTheBestOfASearch) {
  const Grid grid{{60, 45}, 1, 0.75};
  std::map<std::string, Problem> problems{
      {"two edges held", driven(grid)},
      {"coaxial", held_all_round(grid)},
      {"weak convection", insulated(grid)},
      {"floating ring", insulated({{61, 45}, 1, 0.75, {}, Centering::kCell, true})},
      {"reaction", driven(grid)},
      {"layers", driven(grid)}};
  problems["coaxial"].regions = {{.where = box(0.3, 0.2, 0.7, 0.5), .condition = value(2)}};
  set_edge(problems["weak convection"], kTop, convection(0.1, 1));
  problems["floating ring"].source =
      field([](double x, double y) { return std::sin(2 * std::numbers::pi * x) + y - 0.375; });
  problems["reaction"].reaction = {500};
  problems["layers"].regions = {{.where = box(0.3, 0, 0.6, 1), .conductivity = Conductivity{{50}}}};
  for (const auto& [name, problem] : problems) {
    const Discretisation system(problem);
    constexpr Index kMost = 5000;
    const Index automatic = sor_sweeps(system, std::nullopt, kMost);
    ASSERT_LT(automatic, kMost) << name;
    for (double gap = 0.01; gap < 1; gap *= 1.4)
      EXPECT_GE(1.5 * sor_sweeps(system, 2 - gap, automatic), automatic) << name;
  }
}

TEST(OptimalOmega, IsInRangeOnDegenerateGrids) {
  for (const Extent size : {Extent{1, 1}, {1, 9}, {9, 1}, {2, 2}}) {
    for (const Problem& problem : {insulated({size}), driven({size})}) {
      EXPECT_THAT(optimal_omega(Discretisation(problem)), testing::AllOf(testing::Ge(1), testing::Lt(2)));
    }
  }
}

}  // namespace
}  // namespace gridsolve
