// What System promises, and conservation, on seeded random problems of awkward shapes.

#include <omp.h>

#include <random>

#include "solvers/errors.hpp"
#include "solvers/reference/reference.hpp"
#include "tests/solvers/discrete/problems.hpp"

namespace gridsolve {
namespace {

double rhs_squares(const Solved& solved) {
  std::vector<double> start(solved.size.count());
  return solved.system.assemble(whole(solved.size), {.start = start.data()});
}

class RandomProblem {
 public:
  explicit RandomProblem(int seed) : random_(seed) {}

  Problem draw() {
    const bool nodes = chance(0.5);
    const auto side = [&] { return static_cast<Index>(random_() % 11) + (nodes ? 2 : 1); };
    Problem problem = insulated({Extent{side(), side()},
                                 between(0.5, 2),
                                 between(0.5, 2),
                                 {},
                                 nodes ? Centering::kNode : Centering::kCell,
                                 chance(0.25),
                                 chance(0.25)});
    problem.conductivity = {any(0.1, 30)};
    if (chance(0.3)) problem.conductivity.y = any(0.1, 30);
    if (chance(0.2)) problem.reaction = any(0, 3);
    if (chance(0.4)) problem.source = any(-3, 3);
    problem.initial = any(-1, 1);
    for (std::vector<EdgeSegment>& edge : problem.edges) {
      if (edge.empty()) continue;
      edge[0].condition = condition();
      if (chance(0.3)) edge.insert(edge.begin(), {"patch", mask(0.5), condition()});
    }
    while (chance(0.55)) {
      Region region{.name = "region" + std::to_string(problem.regions.size()), .where = mask(0.3)};
      if (chance(0.3)) region.conductivity = {any(0.1, 1000)};
      if (chance(0.2)) region.total_source = between(-1, 1);
      if (chance(0.7)) region.condition = condition();
      region.inactive = region.condition.flux || region.condition.convection;
      problem.regions.push_back(region);
    }
    return problem;
  }

  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

 private:
  bool chance(double p) { return between(0, 1) < p; }

  Function noise() {
    return [phase = between(0, 100)](double x, double y) {
      return std::fmod(std::abs(std::sin(127.1 * x + 311.7 * y + phase)) * 43758.5, 1);
    };
  }

  InputField any(double low, double high) {
    if (chance(0.6)) return {between(low, high)};
    return field([=, n = noise()](double x, double y) { return std::lerp(low, high, n(x, y)); });
  }

  InputField mask(double share) {
    return field([=, n = noise()](double x, double y) { return n(x, y) < share; });
  }

  Condition condition() {
    if (chance(0.3)) return {.value = any(-2, 2)};
    if (chance(0.3)) return {.convection = Convection{any(0, 9), any(-2, 2)}};
    return chance(0.3) ? Condition{.flux = any(-2, 2)} : flux(0);
  }

  std::mt19937 random_;
};

// Some draws are rightly refused, for an empty region or an imbalance.
void for_each_problem(const std::function<void(const Solved&, RandomProblem&)>& test) {
  int sound = 0, singular = 0;
  for (int seed = 0; seed < 1000 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomProblem random(seed);
    std::optional<Solved> solved;
    try {
      solved.emplace(random.draw());
    } catch (const InputError&) {
      continue;
    }
    ++sound;
    singular += solved->system.singular() ? 1 : 0;
    test(*solved, random);
  }
  EXPECT_GT(sound, 600);
  EXPECT_GT(singular, 10);
}

std::array<double, 7> terms(const Coefficients<double>& c) {
  return {c.west, c.east, c.south, c.north, c.leak, c.rhs, c.inverse_diagonal};
}

TEST(RandomProblems, KeepTheContractOfASystem) {
  for_each_problem([](const Solved& solved, RandomProblem& /*random*/) {
    const reference::DenseSystem dense(solved.system);
    const Topology& topology = dense.topology;
    const auto at = [&](Index x, Index y) {
      return topology.y.wrap(y) * topology.x.size + topology.x.wrap(x);
    };
    const auto interior = solved.system.interior();
    const Outline outline = outline_of(solved.system.problem());
    ASSERT_EQ(outline.interior.has_value(), interior.has_value());
    Index free_points = 0;
    double squares = 0;
    for (Index p = 0; p < solved.size.count(); ++p) {
      const Index x = p % solved.size.nx, y = p / solved.size.nx;
      const Coefficients<double>& c = dense.equations[p];
      EXPECT_EQ(c.east, topology.x.has(x + 1) ? dense.equations[at(x + 1, y)].west : 0);
      EXPECT_EQ(c.north, topology.y.has(y + 1) ? dense.equations[at(x, y + 1)].south : 0);
      EXPECT_TRUE(std::isfinite(dense.start[p]));
      if (interior && !topology.on_rim(x, y)) {
        Coefficients<double> shared = interior->coefficients;
        if (interior->rhs_varies) shared.rhs = c.rhs;
        EXPECT_EQ(terms(c), terms(shared));
      }
      if (c.inverse_diagonal == 0) {
        EXPECT_TRUE(c.leak == 0 && c.rhs == 0);
        continue;
      }
      EXPECT_EQ(c.inverse_diagonal, 1 / ((c.west + c.east) + (c.south + c.north) + c.leak));
      double b = c.rhs;
      for (const auto& [q, conductance] : {std::pair(at(x - 1, y), c.west),
                                           {at(x + 1, y), c.east},
                                           {at(x, y - 1), c.south},
                                           {at(x, y + 1), c.north}}) {
        if (dense.equations[q].inverse_diagonal == 0) b += conductance * dense.start[q];
      }
      ++free_points;
      squares += b * b;
    }
    EXPECT_EQ(solved.system.free_points(), free_points);
    EXPECT_NEAR(rhs_squares(solved), squares, 1e-12 * squares);
  });
}

TEST(RandomProblems, AssembleTheSameBitsInAnyRectangle) {
  for_each_problem([](const Solved& solved, RandomProblem& random) {
    const reference::DenseSystem dense(solved.system);
    const auto [nx, ny] = solved.size;
    const auto x = static_cast<Index>(random.between(0, nx)), y = static_cast<Index>(random.between(0, ny));
    double squares = 0;
    for (const Rect area : {Rect{0, 0, x, y}, {x, 0, nx, y}, {0, y, x, ny}, {x, y, nx, ny}}) {
      // One plane at a time, as callers may want any of them.
      for (int wanted = 0; wanted < 8; ++wanted) {
        std::vector<double> plane(area.count());
        std::array<double*, 8> p{};
        p[wanted] = plane.data();
        squares += solved.system.assemble(area, {{p[0], p[1], p[2], p[3], p[4], p[5], p[6]}, p[7]}) *
                   (wanted == 5 || wanted == 7 ? 0.5 : 0);
        for (Index i = 0; i < area.count(); ++i) {
          const Index q = (area.y0 + i / area.width()) * nx + area.x0 + i % area.width();
          ASSERT_EQ(plane[i], wanted == 7 ? dense.start[q] : terms(dense.equations[q])[wanted]);
        }
      }
    }
    EXPECT_NEAR(squares, rhs_squares(solved), 1e-12 * squares);
  });
}

TEST(RandomProblems, Conserve) {
  for_each_problem([](const Solved& solved, RandomProblem& /*random*/) {
    const auto excess = [](const std::string& note) {
      return note.find("out of balance") != std::string::npos;
    };
    if (std::ranges::any_of(solved.results.notes, excess)) return;
    // A field of zeros leaves only noise to balance.
    if (std::max(-solved.totals.at("min"), solved.totals.at("max")) < 1e-15) return;
    EXPECT_NEAR(solved.totals.at("balance"), 0, 1e-9);

    // With no sources, the reported fluxes alone add up to nothing.
    const Problem& problem = solved.system.problem();
    const auto has = [](const InputField& f) { return f.varies() || f.constant != 0; };
    const auto well = [](const Region& region) { return region.total_source.has_value(); };
    if (has(problem.source) || has(problem.reaction) || std::ranges::any_of(problem.regions, well)) return;
    double net = 0;
    for (const auto& [name, inflow] : solved.flux) net += name == "patch" ? 0 : inflow;
    EXPECT_NEAR(net, 0, 1e-9);
  });
}

// The direct solve finds its own parts, and shifts the unanchored ones.
TEST(RandomProblems, AreSingularJustWhenAConstantCanBeAdded) {
  for_each_problem([](const Solved& solved, RandomProblem& /*random*/) {
    const std::vector<double> u = direct_solve(solved.system);
    const reference::DenseSystem dense(solved.system);
    std::vector<double> shifted = u;
    for (Index p = 0; p < solved.size.count(); ++p)
      shifted[p] += dense.equations[p].inverse_diagonal != 0 ? 1 : 0;
    const auto plain = read_all(presented_field(solved.system, reader_of(u, solved.size), true), solved.size);
    const auto centred =
        read_all(presented_field(solved.system, reader_of(shifted, solved.size), true), solved.size);
    bool any_centred = false;
    for (Index p = 0; p < solved.size.count(); ++p) {
      if (shifted[p] == u[p] || std::abs(centred[p] - plain[p] - 1) < 1e-9) continue;
      EXPECT_NEAR(centred[p], plain[p], 1e-9);
      any_centred = true;
    }
    EXPECT_EQ(any_centred, solved.system.singular());
  });
}

TEST(Results, DoNotDependOnTheThreadCount) {
  Problem problem = insulated({.size = {9000, 20}, .width = 450, .periodic_x = true});
  set_edge(problem, kTop, convection(2, 1));
  problem.conductivity = {field([](double x, double y) { return 2 + std::sin(x + y); })};
  problem.regions = {
      {.where = field([](double x, double y) { return std::sin(40 * x * y) > 0.2; }), .inactive = true}};
  std::vector<double> iterate(problem.grid.size.count());
  for (std::size_t p = 0; p < iterate.size(); ++p) iterate[p] = std::cos(p);
  const auto on = [&](int threads) {
    const int before = omp_get_max_threads();
    omp_set_num_threads(threads);
    const Discretisation system(problem);
    const Results results =
        compute_results(system, presented_field(system, reader_of(iterate, problem.grid.size), true));
    omp_set_num_threads(before);
    return std::tuple(results.totals, results.flux, results.notes);
  };
  EXPECT_EQ(on(1), on(3));
}

TEST(UniformProblems, HaveUnitConductancesWhateverTheirUnits) {
  Problem problem = driven({.size = {30, 70}, .width = 0.3, .height = 0.3 * 70 / 30});
  problem.conductivity = {{52.3}};
  const Interior interior = Discretisation(problem).interior().value_or(Interior{});
  EXPECT_EQ(terms(interior.coefficients), (std::array<double, 7>{1, 1, 1, 1, 0, 0, 0.25}));
}

}  // namespace
}  // namespace gridsolve
