// One algebraic cycle, as a linear map on random networks.
#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "solvers/multigrid/algebraic/sparse.hpp"
#include "solvers/multigrid/coarse_solver.hpp"

namespace gridsolve::algebraic {
namespace {

using multigrid::make_algebraic_solver;
using multigrid::Network;
using Vector = std::vector<double>;

struct Recipe {
  double decades = 6;  // the spread of the conductances
  double cut = 0.2;    // the share of links that are missing
  double leaky = 0.02;
  bool diagonals = false;
};

Network random_network(Topology topology, Recipe recipe) {
  std::mt19937_64 random(topology.x.size * 1000 + topology.y.size);
  std::uniform_real_distribution<double> unit;
  const auto plane = [&](Index dx, Index dy, double share) {
    Buffer<double> values(topology.extent().count());
    for (Index y = 0; y < topology.y.size; ++y) {
      for (Index x = 0; x < topology.x.size; ++x) {
        const bool present = topology.x.has(x + dx) && topology.y.has(y + dy) && unit(random) < share;
        if (present) values[y * topology.x.size + x] = std::pow(10, recipe.decades * unit(random));
      }
    }
    return values;
  };
  const double linked = 1 - recipe.cut;
  Network network{topology, plane(1, 0, linked), plane(0, 1, linked), plane(0, 0, recipe.leaky)};
  if (recipe.diagonals) {
    network.rising = plane(1, 1, linked);
    network.falling = plane(1, 1, linked);
  }
  return network;
}

Vector random_vector(const Network& network, int seed) {
  std::mt19937_64 random(seed);
  Vector values(network.leak.size());
  for (double& value : values) value = std::uniform_real_distribution<double>(-1, 1)(random);
  return values;
}

Vector times(const Network& network, const Vector& z) {
  Vector product(z.size());
  for (std::size_t p = 0; p < z.size(); ++p) product[p] = network.leak[p] * z[p];
  network.for_each_link([&](Index p, Index q, double conductance) {
    product[p] += conductance * (z[p] - z[q]);
    product[q] -= conductance * (z[p] - z[q]);
  });
  return product;
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double energy(const Network& network, const Vector& z) {
  double sum = 0;
  for (std::size_t p = 0; p < z.size(); ++p) sum += network.leak[p] * z[p] * z[p];
  network.for_each_link(
      [&](Index p, Index q, double conductance) { sum += conductance * std::pow(z[p] - z[q], 2); });
  return sum;
}

// The mean factor by which cycles on their own shrink a random error, in the energy norm.
double contraction(Topology topology, Recipe recipe, int cycles) {
  const Network network = random_network(topology, recipe);
  const auto solver = make_algebraic_solver(random_network(topology, recipe));
  Vector error = random_vector(network, 1);
  const double before = energy(network, error);
  for (int cycle = 0; cycle < cycles; ++cycle) {
    Vector correction = times(network, error);
    solver->solve(correction);
    for (std::size_t p = 0; p < error.size(); ++p) error[p] -= correction[p];
  }
  return before == 0 ? 0 : std::pow(energy(network, error) / before, 0.5 / cycles);
}

TEST(AlgebraicCycle, ContractsOnEverySmallShapeWithOrWithoutAnchors) {
  std::vector<Axis> axes;
  for (const Index size : {1, 2, 3, 4, 5, 12, 13}) axes.insert(axes.end(), {{size, false}, {size, true}});
  for (const Axis x : axes) {
    for (const Axis y : axes) {
      for (const Recipe recipe : {Recipe{}, Recipe{.cut = 0, .leaky = 0}, Recipe{.diagonals = true}}) {
        EXPECT_LT(contraction({x, y}, recipe, 6), 0.5)
            << x.size << (x.periodic ? " ring x " : " x ") << y.size << (y.periodic ? " ring" : "");
      }
    }
  }
}

TEST(AlgebraicCycle, ContractsOnThousandsOfUnanchoredPartsAndAtExtremeContrast) {
  const Topology topology{{201, true}, {150, false}};
  EXPECT_LT(contraction(topology, {.cut = 0.55, .leaky = 0}, 12), 0.5);
  EXPECT_LT(contraction(topology, {.decades = 14, .cut = 0}, 12), 0.5);
}

// Otherwise conjugate gradients diverge once they reach the rounding of the residual.
TEST(AlgebraicCycle, DoesNotMagnifyAnImbalanceInAnUnanchoredPart) {
  Network network = random_network({{100, false}, {100, false}}, {.decades = 0, .cut = 0, .leaky = 0});
  Vector values(network.leak.size(), 1);
  make_algebraic_solver(std::move(network))->solve(values);
  // Draining it all at one point would take differences of thousands.
  EXPECT_LT(std::ranges::max(values) - std::ranges::min(values), 50);
}

TEST(AlgebraicCycle, BearsConductancesThatUnderflow) {
  Network network = random_network({{60, false}, {60, false}}, {.decades = -60});
  Vector values = times(network, random_vector(network, 1));
  make_algebraic_solver(std::move(network))->solve(values);
  EXPECT_TRUE(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
}

TEST(AlgebraicCycle, IsSymmetric) {
  for (const bool diagonals : {false, true}) {
    Network network = random_network({{131, true}, {127, true}}, {.cut = 0, .diagonals = diagonals});
    const Vector a = random_vector(network, 1), b = random_vector(network, 2);
    const auto solver = make_algebraic_solver(std::move(network));
    Vector from_a = a, from_b = b;
    solver->solve(from_a);
    solver->solve(from_b);
    EXPECT_NEAR(dot(from_a, b), dot(a, from_b), 1e-10 * dot(from_a, a));
  }
}

TEST(AlgebraicCycle, GivesTheSameBitsOnAnyNumberOfThreads) {
  const int usual = omp_get_max_threads();
  for (const Topology topology : {Topology{{301, true}, {203, true}}, Topology{{9001, false}, {3, true}}}) {
    const Network network = random_network(topology, {});
    const auto result_on = [&](int threads) {
      omp_set_num_threads(threads);
      Vector values = times(network, random_vector(network, 1));
      make_algebraic_solver(random_network(topology, {}))->solve(values);
      return values;
    };
    const Vector serial = result_on(1);
    for (const int threads : {2, 7}) EXPECT_TRUE(result_on(threads) == serial) << threads;
  }
  omp_set_num_threads(usual);
}

TEST(SparseRows, GrowsForRowsLongerThanExpected) {
  const SparseRows rows = build_rows(50, 1, [](Point first, Point last, RowWriter& writer) {
    for (Point row = first; row < last; ++row) {
      writer.write(row, std::vector<Entry>(row, {row, 1}), [](Entry) { return true; });
    }
  });
  for (Point row = 1; row < 50; ++row) {
    ASSERT_EQ(std::ssize(rows[row]), row);
    EXPECT_EQ(rows[row].back().column, row);
  }
}

}  // namespace
}  // namespace gridsolve::algebraic
