// The control volumes of a grid: one around each point, cut in half where a node lies on an edge.
#pragma once

#include <cmath>
#include <string>

#include "solvers/discrete/run_map.hpp"
#include "solvers/fold.hpp"
#include "solvers/problem.hpp"
#include "solvers/topology.hpp"

namespace gridsolve {

inline constexpr std::array<Side, 4> kSides{kLeft, kRight, kBottom, kTop};

constexpr bool faces_x(Side side) { return side == kLeft || side == kRight; }
constexpr Index step_x(Side side) { return side == kLeft ? -1 : side == kRight ? 1 : 0; }
constexpr Index step_y(Side side) { return side == kBottom ? -1 : side == kTop ? 1 : 0; }
constexpr Side opposite(Side side) { return static_cast<Side>(side ^ 1); }

struct Mesh {
  explicit Mesh(const Grid& points);

  Grid grid;
  Topology topology;
  bool nodes;
  double cell_area;
  double aspect;  // dy / dx, and exactly 1 where they differ only by rounding

  Rect all() const { return whole(grid.size); }
  bool periodic(Side side) const { return faces_x(side) ? grid.periodic_x : grid.periodic_y; }
  // The outermost points on a side.
  Rect edge(Side side) const;
  double edge_coordinate(Side side) const;

  // The share of a whole cell's width, height or area that points own.
  double share_x(Index x) const { return nodes && !grid.periodic_x && topology.x.on_rim(x) ? 0.5 : 1; }
  double share_y(Index y) const { return nodes && !grid.periodic_y && topology.y.on_rim(y) ? 0.5 : 1; }
  double share(Index x, Index y) const { return share_x(x) * share_y(y); }
  double share(const Run& run) const;
  // Multiplies a dense array by each point's share and by `factor`.
  void weigh(Rect area, double factor, double* values) const;
  // The sum along a run of term(i) times the share of its i-th point.
  template <class Term>
  double weighted_sum(const Run& run, Term term) const {
    const Index n = run.count();
    double sum = fold(n, term);
    if (share_x(run.x0) != 1) sum -= 0.5 * term(0);
    if (n > 1 && share_x(run.x1 - 1) != 1) sum -= 0.5 * term(n - 1);
    return sum * share_y(run.y);
  }

  // Of a point's face on the given side: the distance to the next point, its length, and their ratio.
  double spacing(Side side) const { return faces_x(side) ? grid.dx() : grid.dy(); }
  double length(Index x, Index y, Side side) const {
    return faces_x(side) ? grid.dy() * share_y(y) : grid.dx() * share_x(x);
  }
  double shape(Index x, Index y, Side side) const {
    return faces_x(side) ? aspect * share_y(y) : share_x(x) / aspect;
  }

  // "x = 0.1 to 0.3, y = 0.5"
  std::string describe(Rect area) const;
};

}  // namespace gridsolve
