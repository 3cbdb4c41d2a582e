// Where structured coarsening ends, a solver on the host takes over. That may be on any level, even the
// finest.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "layouts/buffer.hpp"
#include "solvers/topology.hpp"

namespace gridsolve::multigrid {

// A level's operator in dense row-major arrays: (A z)(p) = leak(p) z(p) + sum of g (z(p) - z(q)) over the
// links of p. It is symmetric and positive semi-definite: a connected part may have no leak. A point with
// neither links nor leak takes no part, and its z is 0. Only the finest level is sure to have no negative
// entries.
struct Network {
  Topology topology;  // a periodic axis may have size 1 or 2
  Buffer<double> east, north, leak;
  // From (x, y) to (x + 1, y + 1), and from (x + 1, y) to (x, y + 1). Empty on the finest level.
  Buffer<double> rising = {}, falling = {};

  // Calls visit(p, q, conductance) once for each link. A narrow ring may join a pair more than once.
  template <class Visit>
  void for_each_link(Visit visit) const {
    const auto [nx, ny] = topology.extent();
    const auto link = [&](Index p, Index q, double conductance) {
      if (conductance != 0 && p != q) visit(p, q, conductance);
    };
    for (Index y = 0; y < ny; ++y) {
      for (Index x = 0; x < nx; ++x) {
        const Index row = y * nx, above = topology.y.wrap(y + 1) * nx, right = topology.x.wrap(x + 1);
        link(row + x, row + right, east[row + x]);
        link(row + x, above + x, north[row + x]);
        if (rising.size() == 0) continue;
        link(row + x, above + right, rising[row + x]);
        link(row + right, above + x, falling[row + x]);
      }
    }
  }
};

class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;

  // Replaces r by an approximation to the solution of A z = r, with the same bits for any number of threads.
  // It should be close to symmetric. On a part with no leak, r sums to zero only to rounding.
  virtual void solve(std::span<double> values) = 0;
  virtual void solve(std::span<float> values) {
    std::vector<double> wide(values.begin(), values.end());
    solve(wide);
    std::ranges::copy(wide, values.begin());
  }

  // Its own levels, the given one included, and the points that a solve relaxes.
  virtual Index levels() const { return 1; }
  virtual Index updates() const { return 0; }
};

// Exact, by elimination. For a few hundred points.
std::unique_ptr<CoarseSolver> make_direct_solver(const Network& network);

// One cycle of algebraic multigrid.
std::unique_ptr<CoarseSolver> make_algebraic_solver(Network network);

}  // namespace gridsolve::multigrid
