// Halving the spacing must quarter the errors against a manufactured solution.

#include <numbers>

#include "tests/solvers/discrete/problems.hpp"

namespace gridsolve {
namespace {

enum class Kind { kValue, kFlux, kConvection, kPeriodic };

// The domain is [1, 3] x [-1, 0], and everything repeats over it, so that any edge may be periodic.
constexpr double kPi = std::numbers::pi;
constexpr std::array<double, 4> kEdges{1, 3, -1, 0};

double exact(double x, double y) {
  return std::exp(0.5 * std::sin(kPi * x + 0.3)) * (2 + std::cos(2 * kPi * y + 1));
}
double kx(double x, double y) { return 3 + std::sin(kPi * x + 2) + 0.5 * std::cos(2 * kPi * y); }
double ky(double x, double y) { return 1 + 0.3 * std::cos(kPi * x) * std::sin(2 * kPi * y + 0.5); }
double reaction(double x, double /*y*/) { return 2 + std::cos(kPi * x); }

double slope(const Function& f, double x, double y, bool along_x) {
  const double dx = along_x ? 1e-4 : 0, dy = along_x ? 0 : 1e-4;
  return (f(x + dx, y + dy) - f(x - dx, y - dy)) / 2e-4;
}

double flux_x(double x, double y) { return -kx(x, y) * slope(exact, x, y, true); }
double flux_y(double x, double y) { return -ky(x, y) * slope(exact, x, y, false); }

// Into the domain, through a face on the given side of it.
Function inflow(int side) {
  return [side](double x, double y) {
    return (side % 2 == 0 ? 1 : -1) * (side < kBottom ? flux_x : flux_y)(x, y);
  };
}

double exact_flux(int side) {
  constexpr int kSteps = 64;  // the midpoint rule is exact to rounding on a periodic function
  const double length = side < kBottom ? 1 : 2;
  double sum = 0;
  for (int i = 0; i < kSteps; ++i) {
    const double along = (i + 0.5) / kSteps * length;
    sum += side < kBottom ? inflow(side)(kEdges[side], along - 1) : inflow(side)(1 + along, kEdges[side]);
  }
  return sum * length / kSteps;
}

Condition condition_of(Kind kind, const Function& q) {
  if (kind == Kind::kValue) return {.value = field(exact)};
  if (kind == Kind::kFlux) return {.flux = field(q)};
  const auto h = [](double x, double y) { return 5 + x + y; };
  return {.convection = Convection{
              field(h), field([=](double x, double y) { return exact(x, y) + q(x, y) / h(x, y); })}};
}

// The corners, an edge, and the inside.
constexpr std::array<double, 2> kProbes[] = {{1, -1},  {3, -1},    {1, 0},      {3, 0},
                                             {2.5, 0}, {1, -0.25}, {2.5, -0.75}};

Problem manufactured(Index n, Centering centering, Kind along_x, Kind along_y) {
  Grid grid{{}, 2, 1, {1, -1}, centering, along_x == Kind::kPeriodic, along_y == Kind::kPeriodic};
  grid.size = {2 * n - grid.intervals(n, grid.periodic_x), 2 * n - grid.intervals(n, grid.periodic_y)};
  Problem problem = insulated(grid);
  problem.conductivity = {field(kx), field(ky)};
  problem.reaction = field(reaction);
  problem.source = field([](double x, double y) {
    return slope(flux_x, x, y, true) + slope(flux_y, x, y, false) + reaction(x, y) * exact(x, y);
  });
  problem.exact = field(exact);
  for (const Side side : {kLeft, kRight, kBottom, kTop}) {
    const Kind kind = side < kBottom ? along_x : along_y;
    if (kind != Kind::kPeriodic) set_edge(problem, side, condition_of(kind, inflow(side)));
  }
  for (const auto& [x, y] : kProbes) problem.probes.push_back({"probe", x, y});
  return problem;
}

std::map<std::string, double> errors_of(const Problem& problem) {
  const Solved solved(problem);
  std::map<std::string, double> errors{{"max", solved.totals.at("error_max")},
                                       {"l2", solved.totals.at("error_l2")}};
  for (std::size_t i = 0; i < problem.probes.size(); ++i) {
    errors["probes"] += std::abs(solved.results.probes[i].second - exact(kProbes[i][0], kProbes[i][1]));
  }
  for (int side = 0; side < 4; ++side)
    errors["edges"] += std::abs(solved.flux.at(kSideNames[side]) - exact_flux(side));
  const auto qx = read_all(flux_x_field(solved.system, solved.u), solved.size);
  const auto qy = read_all(flux_y_field(solved.system, solved.u), solved.size);
  for (Index p = 0; p < solved.size.count(); ++p) {
    const double x = problem.grid.x(p % solved.size.nx), y = problem.grid.y(p / solved.size.nx);
    if (!std::isnan(qx[p]))
      errors["flux field"] += std::hypot(qx[p] - flux_x(x, y), qy[p] - flux_y(x, y)) / solved.size.count();
  }
  EXPECT_NEAR(solved.totals.at("balance"), 0, 1e-12);
  return errors;
}

void expect_second_order(const std::function<Problem(Index)>& problem) {
  const auto coarse = errors_of(problem(24)), fine = errors_of(problem(48));
  for (const auto& [name, error] : coarse) {
    // Some edge fluxes are exact but for traces. Where two value edges meet, theirs errs as h^2 log h.
    if (name == "edges" && error < 1e-3) continue;
    EXPECT_GT(std::log2(error / fine.at(name)), name == "edges" ? 1.7 : 1.8) << name << ": " << error;
  }
  EXPECT_LT(fine.at("max"), 0.02);
}

TEST(Accuracy, IsSecondOrderUnderEveryPairOfEdgeConditions) {
  constexpr std::array kKinds{Kind::kValue, Kind::kFlux, Kind::kConvection, Kind::kPeriodic};
  for (const Centering centering : kCenterings) {
    for (const Kind along_x : kKinds) {
      for (const Kind along_y : kKinds) {
        SCOPED_TRACE(testing::PrintToString(std::array{int(centering), int(along_x), int(along_y)}));
        expect_second_order([&](Index n) { return manufactured(n, centering, along_x, along_y); });
      }
    }
  }
}

TEST(Accuracy, IsSecondOrderOnTheSurfaceOfAHole) {
  const Function q = [](double x, double y) {
    return inflow(std::abs(x - 2) < 1e-9     ? kLeft
                  : std::abs(x - 1.5) < 1e-9 ? kRight
                  : y > -0.6                 ? kBottom
                                             : kTop)(x, y);
  };
  for (const Kind kind : {Kind::kFlux, Kind::kConvection}) {
    expect_second_order([&](Index n) {
      Problem problem = manufactured(n, Centering::kCell, Kind::kValue, Kind::kConvection);
      problem.regions = {
          {.where = box(1.5, -0.75, 2, -0.5), .inactive = true, .condition = condition_of(kind, q)}};
      return problem;
    });
  }
}

// Neither rule sums these sources to zero, and the difference must not count as an imbalance.
TEST(Accuracy, IsSecondOrderWithNothingToAnchorIt) {
  const auto u = [](double x, double y) {
    return std::exp(x + 2 * y) - (std::exp(1) - 1) * (std::exp(2) - 1) / 2;
  };
  for (const Centering centering : kCenterings) {
    double previous = 0;
    for (const Index n : {8, 16, 32}) {
      const Index points = centering == Centering::kNode ? n + 1 : n;
      Problem problem = insulated({.size = {points, points}, .centering = centering});
      problem.source = field([](double x, double y) { return -5 * std::exp(x + 2 * y); });
      problem.exact = field(u);
      for (const auto& [side, factor] : {std::pair(kLeft, -1), {kRight, 1}, {kBottom, -2}, {kTop, 2}}) {
        set_edge(problem, side,
                 {.flux = field([f = factor](double x, double y) { return f * std::exp(x + 2 * y); })});
      }
      const Solved solved(problem);
      EXPECT_THAT(solved.results.notes, testing::Contains(testing::HasSubstr("out of balance")));
      EXPECT_TRUE(previous == 0 || previous / solved.totals.at("error_l2") > 3.7);
      previous = solved.totals.at("error_l2");
    }
  }
}

}  // namespace
}  // namespace gridsolve
