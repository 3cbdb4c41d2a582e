// Short ways to state a problem and to solve it exactly.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "solvers/discrete/results.hpp"
#include "tests/support/direct_solve/direct_solve.hpp"

namespace gridsolve {

using Function = std::function<double(double x, double y)>;

inline InputField field(const Function& function, const std::string& origin = "") {
  const auto sampler = [function](const Places& places, double* out) {
    for (Index j = places.area.y0; j < places.area.y1; ++j) {
      for (Index i = places.area.x0; i < places.area.x1; ++i) {
        *out++ = function(places.x.value_or(places.grid.x(i)), places.y.value_or(places.grid.y(j)));
      }
    }
  };
  return {0, sampler, origin};
}

inline InputField box(double x0, double y0, double x1, double y1) {
  return field([=](double x, double y) { return x0 < x && x < x1 && y0 < y && y < y1; });
}

inline Condition value(double u) { return {.value = InputField{u}}; }
inline Condition flux(double q) { return {.flux = InputField{q}}; }
inline Condition convection(double h, double ambient) { return {.convection = Convection{{h}, {ambient}}}; }

inline void set_edge(Problem& problem, int side, const Condition& condition) {
  problem.edges[side] = {{.condition = condition}};
}

inline Problem insulated(const Grid& grid) {
  Problem problem{};
  problem.grid = grid;
  for (const Side side : {kLeft, kRight, kBottom, kTop}) {
    if (!(side < kBottom ? grid.periodic_x : grid.periodic_y)) set_edge(problem, side, flux(0));
  }
  return problem;
}

// Held at 1 on the left and 0 on the right.
inline Problem driven(const Grid& grid) {
  Problem problem = insulated(grid);
  set_edge(problem, kLeft, value(1));
  set_edge(problem, kRight, value(0));
  return problem;
}

inline std::vector<double> read_all(const FieldReader& reader, Extent size) {
  std::vector<double> values(size.count());
  reader(whole(size), values.data());
  return values;
}

struct Solved {
  explicit Solved(const Problem& problem)
      : system(problem),
        size(problem.grid.size),
        u(presented_field(system, reader_of(direct_solve(system), size), true)),
        results(compute_results(system, u)),
        totals(results.totals.begin(), results.totals.end()),
        flux(results.flux.begin(), results.flux.end()),
        probes(results.probes.begin(), results.probes.end()) {}

  Discretisation system;
  Extent size;
  FieldReader u;
  Results results;
  std::map<std::string, double> totals, flux, probes;
};

inline constexpr std::array kCenterings{Centering::kCell, Centering::kNode};

}  // namespace gridsolve
