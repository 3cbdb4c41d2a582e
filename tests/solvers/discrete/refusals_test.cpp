#include "solvers/errors.hpp"
#include "tests/solvers/discrete/problems.hpp"

namespace gridsolve {
namespace {

class Refusal : public testing::Test {
 protected:
  void expect(const std::string& pattern) const {
    EXPECT_THAT([&] { Solved{problem}; },
                testing::ThrowsMessage<InputError>(testing::ContainsRegex(pattern)));
  }

  // The value at one point, and 1 elsewhere.
  static InputField spot(double bad) {
    return field([=](double x, double y) { return x == 0.625 && y == 0.375 ? bad : 1; }, "here");
  }

  Problem problem = driven({.size = {4, 4}});
};

TEST_F(Refusal, OfAConductivityPointsToInactive) {
  for (const double k : {0.0, -2.0}) {
    problem.conductivity = {spot(k)};
    expect("^here: .* at x = 0.625, y = 0.375 .column 2, row 1.*inactive");
    problem.conductivity = {{1}, InputField{k, {}, "there"}};
    expect("^there: .*inactive");
  }
}

TEST_F(Refusal, OfNanAndInfinityInAnyField) {
  const Problem sound = problem;
  const std::function<void(const InputField&)> uses[] = {
      [&](const InputField& f) { problem.conductivity.x = f; },
      [&](const InputField& f) { problem.reaction = f; },
      [&](const InputField& f) { problem.source = f; },
      [&](const InputField& f) { problem.initial = f; },
      [&](const InputField& f) { problem.exact = f; },
      [&](const InputField& f) { problem.regions = {{.where = f}}; },
      [&](const InputField& f) { problem.regions = {{.where = box(0.5, 0, 1, 1), .source = f}}; },
      [&](const InputField& f) {
        problem.regions = {{.where = box(0.5, 0, 1, 1), .condition = {.value = f}}};
      }};
  for (const auto& use : uses) {
    for (const double bad : {NAN, INFINITY, -INFINITY}) {
      problem = sound;
      use(spot(bad));
      expect("^here: the value is (NaN|-?inf) at x = 0.625, y = 0.375");
    }
  }
  problem = sound;
  set_edge(problem, kLeft, {.value = field([](double x, double /*y*/) { return 1 / x; }, "edge")});
  expect("^edge: the value is inf at x = 0, y = 0.125");
}

TEST_F(Refusal, OfANegativeReactionOrFilmCoefficient) {
  problem.reaction = spot(-1);
  expect("must not be negative");
  problem.reaction = {};
  set_edge(problem, kTop, convection(-1, 0));
  expect("must not be negative");
}

TEST_F(Refusal, OfRegionsThatLeaveNothing) {
  problem.regions = {{.name = "pipe", .where = box(0.2, 0.2, 0.3, 0.3), .origin = "line 7"}};
  expect("^line 7: region 'pipe' selects no grid point");
  problem.regions = {{.where = {1}, .inactive = true}};
  expect("every point is inactive");
  problem.regions = {{.name = "well", .where = box(0, 0, 0.5, 0.5), .total_source = 1},
                     {.where = box(0, 0, 0.5, 1), .inactive = true}};
  expect("'well' has no point left");
}

TEST_F(Refusal, OfSegmentsThatLeaveAGapOrSelectNothing) {
  problem.edges[kTop] = {{"", box(0, 0, 0.5, 2), flux(1), "line 3"}};
  expect("^line 3: no condition covers the top edge at x = 0.625");
  problem.edges[kTop] = {{"heater", box(2, 0, 3, 2), flux(1), "line 4"}, {.condition = flux(0)}};
  expect("^line 4: segment 'heater' selects no point");
}

TEST_F(Refusal, OfAProbeOutsideTheDomain) {
  problem.probes = {{"E", 1.001, 0.5}};
  expect("probe 'E' at x = 1.001, y = 0.5 lies outside the domain, which is x = 0 to 1");
  problem.probes = {{"E", 0.4, 0.4}};
  problem.regions = {{.name = "hole", .where = box(0.25, 0.25, 0.5, 0.5), .inactive = true}};
  expect("probe 'E' .* in inactive region 'hole'");
}

TEST_F(Refusal, OfSourcesThatDoNotBalance) {
  problem.regions = {{.where = box(0.25, 0.25, 1, 1), .inactive = true},
                     {.where = box(0.5, 0.5, 1, 0.75), .total_source = 2}};
  set_edge(problem, kRight, flux(0));
  expect("isolated part at x = 0.625 to 0.875, y = 0.625,.* add up to 2,");

  problem = insulated({.size = {64, 64}});
  problem.source = field([](double x, double /*y*/) { return std::cos(2 * M_PI * x) + 0.005; });
  expect("the domain.* add up to 0.005,");
  problem.source = {};
  problem.regions = {{.where = box(0.1, 0.1, 0.12, 0.12), .total_source = 1},
                     {.where = box(0.8, 0.8, 0.82, 0.82), .total_source = -0.999}};
  expect("add up to 0.001,");
}

}  // namespace
}  // namespace gridsolve
