// Problems whose discrete answers are known exactly.

#include <numeric>
#include <random>

#include "tests/solvers/discrete/problems.hpp"
#include "tests/support/spool_limit.hpp"

namespace gridsolve {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

auto near(double expected) { return DoubleNear(expected, 1e-12); }

TEST(Results, OfALinearFieldAreExactOnEdgesAndCorners) {
  const auto u = [](double x, double y) { return 1 + 2 * x - 3 * y; };
  for (const Centering centering : kCenterings) {
    Problem problem = insulated({{7, 5}, 2, 1, {-1, 4}, centering});
    problem.conductivity = {{5}, InputField{2}};
    for (int side = 0; side < 4; ++side) set_edge(problem, side, {.value = field(u)});
    set_edge(problem, kTop, flux(-6));
    for (const double x : {-1.0, -0.97, 0.0, 0.31, 1.0}) {
      for (const double y : {4.0, 4.03, 4.6, 5.0}) problem.probes.push_back({"p", x, y});
    }
    const Solved solved(problem);
    EXPECT_THAT(solved.results.flux, ElementsAre(Pair("left", near(-10)), Pair("right", near(10)),
                                                 Pair("bottom", near(12)), Pair("top", near(-12))));
    EXPECT_THAT(solved.totals.at("mean"), near(u(0, 4.5)));
    EXPECT_THAT(solved.totals.at("integral"), near(2 * u(0, 4.5)));
    for (std::size_t i = 0; i < problem.probes.size(); ++i) {
      EXPECT_THAT(solved.results.probes[i].second, near(u(problem.probes[i].x, problem.probes[i].y))) << i;
    }
    EXPECT_THAT(read_all(flux_x_field(solved.system, solved.u), solved.size), testing::Each(near(-10)));
    EXPECT_THAT(read_all(flux_y_field(solved.system, solved.u), solved.size), testing::Each(near(6)));
  }
}

TEST(Results, OfALayeredWallFollowItsResistances) {
  Problem problem = insulated({.size = {10, 4}, .width = 1, .height = 2});
  set_edge(problem, kLeft, convection(8, 20));
  problem.regions = {
      {.where = box(0.3, 0, 1, 2), .conductivity = Conductivity{{0.04}}},
      {.name = "sky", .where = box(0.8, 0, 1, 2), .inactive = true, .condition = convection(25, -5)}};
  problem.probes = {{"inside", 0, 0}, {"joint", 0.3, 1}, {"outside", 0.8, 0.7}};
  const Solved solved(problem);
  const double q = 25 / (1 / 8.0 + 0.3 + 0.5 / 0.04 + 1 / 25.0);
  EXPECT_THAT(solved.flux.at("left"), near(2 * q));
  EXPECT_THAT(solved.flux.at("sky"), near(-2 * q));
  EXPECT_THAT(solved.probes.at("inside"), near(20 - q / 8));
  EXPECT_THAT(solved.probes.at("joint"), near(20 - q / 8 - 0.3 * q));
  EXPECT_THAT(solved.probes.at("outside"), near(-5 + q / 25));
  EXPECT_TRUE(std::isnan(read_all(solved.u, solved.size)[9]));
  EXPECT_FALSE(solved.totals.contains("effective_conductivity"));
}

TEST(Regions, HoldTheirValueUpToTheirFaces) {
  Problem problem = driven({.size = {10, 2}});
  problem.regions = {{.name = "bar", .where = box(0.4, 0, 0.6, 1), .condition = value(3)}};
  problem.probes = {{"face", 0.4, 0.5}, {"near", 0.38, 0.5}, {"within", 0.5, 0.1}};
  const Solved solved(problem);
  EXPECT_THAT(solved.flux.at("bar"), near(2 / 0.4 + 3 / 0.4));
  EXPECT_THAT(solved.results.probes,
              ElementsAre(Pair("face", near(3)), Pair("near", near(2.9)), Pair("within", near(3))));
}

TEST(Regions, ClearValueAndInactiveAndInheritTheRest) {
  Problem problem = driven({.size = {8, 1}});
  problem.regions = {{.where = box(0, 0, 0.5, 1), .conductivity = Conductivity{{4}}, .inactive = true},
                     {.where = box(0.25, 0, 0.75, 1), .condition = value(9)},
                     {.where = box(0, 0, 0.8, 1)}};
  const Solved solved(problem);
  EXPECT_THAT(solved.flux.at("left"), near(1 / (0.5 / 4 + 0.5)));
  EXPECT_THAT(read_all(region_field(solved.system), solved.size), ElementsAre(3, 3, 3, 3, 3, 3, 0, 0));
}

TEST(Regions, SpreadATotalSourceOverWhatIsLeftOfThem) {
  for (const Centering centering : kCenterings) {
    Problem problem = insulated({.size = {13, 9}, .width = 3, .height = 2, .centering = centering});
    set_edge(problem, kRight, value(0));
    problem.regions = {{.where = box(-1, -1, 1.3, 0.9), .total_source = -3},
                       {.where = box(0.4, 0.2, 0.8, 1.2), .inactive = true}};
    EXPECT_THAT(Solved(problem).flux.at("right"), near(3));
  }
}

TEST(Regions, NeedNoSoundFieldWhereTheyCutItOut) {
  Problem problem = driven({.size = {4, 4}});
  problem.conductivity = {field([](double /*x*/, double y) { return y > 0.5 ? 0 : 3; })};
  problem.initial = field([](double /*x*/, double y) { return y > 0.5 ? std::nan("") : 1; });
  problem.regions = {{.where = box(0, 0.5, 1, 1), .inactive = true}};
  EXPECT_THAT(Solved(problem).totals.at("effective_conductivity"), near(1.5));
}

TEST(Segments, GoToTheFirstThatMatchesAndShareAName) {
  Problem problem = driven({.size = {10, 4}});
  problem.edges[kTop] = {
      {"heater", box(0, 0, 0.3, 2), flux(5)}, {"rest", box(0, 0, 0.6, 2), flux(-1)}, {.condition = flux(0)}};
  problem.edges[kBottom] = {{"heater", {}, flux(2)}};
  const Solved solved(problem);
  EXPECT_THAT(solved.flux.at("heater"), near(1.5 + 2));
  EXPECT_THAT(solved.flux.at("rest"), near(-0.3));
  EXPECT_THAT(solved.flux.at("top"), near(1.2));
}

TEST(Nodes, TakeTheirCornersFromValuesAndFromBottomAndTop) {
  Problem problem = insulated({.size = {3, 3}, .centering = Centering::kNode});
  set_edge(problem, kLeft, value(1));
  set_edge(problem, kBottom, value(2));
  const std::vector<double> u = read_all(Solved(problem).u, {3, 3});
  EXPECT_THAT((std::array{u[0], u[2], u[3], u[6]}), ElementsAre(2, 2, 1, 1));
}

TEST(FloatingParts, EachGetZeroMean) {
  Problem problem = insulated({.size = {9, 3}, .width = 9, .height = 3, .periodic_x = true});
  problem.initial = {7};
  problem.regions = {{.where = box(2, 0, 7, 3), .inactive = true},
                     {.where = box(4, 1, 5, 2)},
                     {.where = box(1, 0, 2, 3), .total_source = 3},
                     {.where = box(7, 0, 8, 3), .total_source = -3}};
  const Solved solved(problem);
  const std::vector<double> u = read_all(solved.u, solved.size);
  EXPECT_THAT((std::array{u[7], u[8], u[0], u[1], u[13]}),
              ElementsAre(near(-1.5), near(-0.5), near(0.5), near(1.5), 0));
  EXPECT_THAT(solved.flux.at("left"), near(-3));
  EXPECT_THAT(solved.flux.at("right"), near(3));
  EXPECT_THAT(solved.results.notes, ElementsAre(HasSubstr("2 connected parts")));
  EXPECT_EQ(solved.system.free_points(), 12);
}

// Flood fill finds the parts here.
TEST(FloatingParts, AreFoundAlikeInMemoryAndInScratchFiles) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 16; ++trial) {
    const SpoolLimit limit(trial % 2 == 0 ? spool_memory() : 40);
    const Index nx = 2 + random() % 60, ny = 2 + random() % 60;
    std::vector<int> part(nx * ny);  // -1: a hole
    for (Index p = 1; p < nx * ny; ++p) part[p] = p == 1 || random() % 100 < 42 ? -1 : 0;
    Problem problem =
        insulated({{nx, ny}, 1.0 * nx, 1.0 * ny, {}, Centering::kCell, (trial & 2) != 0, (trial & 4) != 0});
    problem.regions = {
        {.where = field([=](double x, double y) { return part[Index(y) * nx + Index(x)] < 0; }),
         .inactive = true}};
    const Discretisation system(problem);
    const Topology topology = system.topology();

    std::vector<double> iterate(nx * ny), sums{0}, sizes{0};
    std::iota(iterate.begin(), iterate.end(), 0);
    const std::function<void(Index, Index)> flood = [&](Index x, Index y) {
      if (!topology.x.has(x) || !topology.y.has(y)) return;
      const Index p = topology.y.wrap(y) * nx + topology.x.wrap(x);
      if (part[p] != 0) return;
      part[p] = static_cast<int>(sums.size()) - 1, sums.back() += iterate[p], ++sizes.back();
      flood(x - 1, y), flood(x + 1, y), flood(x, y - 1), flood(x, y + 1);
    };
    for (Index p = 0; p < nx * ny; ++p) sums.push_back(0), sizes.push_back(0), flood(p % nx, p / nx);

    const std::vector<double> u =
        read_all(presented_field(system, reader_of(iterate, {nx, ny}), true), {nx, ny});
    for (Index p = 0; p < nx * ny; ++p) {
      const double centred = part[p] < 0 ? std::nan("") : iterate[p] - sums[part[p]] / sizes[part[p]];
      ASSERT_THAT(u[p], testing::NanSensitiveDoubleNear(centred, 1e-9)) << trial;
    }
  }
}

TEST(FloatingParts, AreAnchoredByAReactionAnywhereInThem) {
  Problem problem = insulated({.size = {4, 4}});
  problem.source = {1};
  problem.regions = {{.where = box(0, 0, 0.25, 0.25), .reaction = InputField{2}}};
  const Solved solved(problem);
  EXPECT_FALSE(solved.system.singular());
  EXPECT_THAT(solved.totals.at("min"), near(8));
}

TEST(EffectiveConductivity, IsTheHarmonicMeanAcrossLayersAndTheMeanAlongThem) {
  for (const Centering centering : kCenterings) {
    Problem problem = driven({.size = {8, 6}, .width = 3, .height = 2, .centering = centering});
    problem.regions = {{.where = box(-1, -1, 1.5, 3), .conductivity = Conductivity{{1e6}}}};
    EXPECT_THAT(Solved(problem).totals.at("effective_conductivity"), near(2 / (1 + 1e-6)));
    problem.grid.periodic_x = centering == Centering::kCell;
    problem.edges = insulated(problem.grid).edges;
    set_edge(problem, kBottom, value(-3));
    set_edge(problem, kTop, value(4));
    EXPECT_NEAR(Solved(problem).totals.at("effective_conductivity"), 500000.5, 1e-6);
  }
}

TEST(EffectiveConductivity, IsZeroWithNoPath) {
  Problem problem = driven({.size = {8, 8}});
  // Cells that meet only at a corner are not connected.
  problem.regions = {{.where = field([](double x, double y) { return x == y; }), .inactive = true}};
  const Solved solved(problem);
  EXPECT_EQ(solved.totals.at("effective_conductivity"), 0);
  EXPECT_EQ(solved.totals.at("balance"), 0);
  EXPECT_THAT(solved.results.notes, ElementsAre(HasSubstr("no path")));
}

TEST(Results, ShowAnUnconvergedOrDivergedField) {
  const Discretisation system(driven({.size = {2, 1}}));
  EXPECT_THAT(compute_results(system, reader_of({0, 0}, {2, 1})).totals,
              testing::Contains(Pair("balance", 1)));
  EXPECT_THAT(compute_results(system, reader_of({0, NAN}, {2, 1})).totals,
              testing::Contains(Pair("max", testing::IsNan())));
}

}  // namespace
}  // namespace gridsolve
