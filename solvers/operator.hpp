// A system's coefficients as kernels see them, on the host or on a device. It owns nothing.
#pragma once

#include "solvers/stencil.hpp"

namespace gridsolve {

// The arrays of a uniform problem's rim run along the bottom row, the top row, the left column and the
// right column, in that order.
GRIDSOLVE_HD constexpr Index rim_size(Extent grid) { return 2 * (grid.nx + grid.ny); }

GRIDSOLVE_HD constexpr Index rim_column(Extent grid, Index x) { return 2 * grid.nx + (x == 0 ? 0 : grid.ny); }

GRIDSOLVE_HD constexpr Index rim_index(const Topology& topology, Index x, Index y) {
  const Extent grid = topology.extent();
  if (topology.y.on_rim(y)) return y == 0 ? x : grid.nx + x;
  return rim_column(grid, x) + y;
}

// Fields are indexed by the layout's offsets, so this type does not depend on the layout.
template <class T>
struct Operator {
  Topology topology;

  // The uniform form. A null `rhs` means interior.rhs.
  Coefficients<T> interior = {};
  Coefficients<const T*> rim = {};

  // The stored form. A point's west and south conductances are its neighbours' east and north ones.
  const T *east = nullptr, *north = nullptr, *leak = nullptr, *inverse_diagonal = nullptr;

  const T* rhs = nullptr;

  GRIDSOLVE_HD bool stored() const { return east != nullptr; }

  GRIDSOLVE_HD Coefficients<T> on_rim(Index x, Index y) const {
    const Index i = rim_index(topology, x, y);
    return {rim.west[i], rim.east[i], rim.south[i],           rim.north[i],
            rim.leak[i], rim.rhs[i],  rim.inverse_diagonal[i]};
  }

  // Any point of either form; offset(x, y) locates a point in the fields. Too slow for a hot loop.
  template <class Offset>
  GRIDSOLVE_HD Coefficients<T> at(Index x, Index y, Offset offset) const {
    if (stored()) {
      const Index p = offset(x, y);
      const T west = topology.x.has(x - 1) ? east[offset(topology.x.wrap(x - 1), y)] : T{0};
      const T south = topology.y.has(y - 1) ? north[offset(x, topology.y.wrap(y - 1))] : T{0};
      return {west, east[p], south, north[p], leak[p], rhs[p], inverse_diagonal[p]};
    }
    if (topology.on_rim(x, y)) return on_rim(x, y);
    Coefficients<T> c = interior;
    if (rhs != nullptr) c.rhs = rhs[offset(x, y)];
    return c;
  }
};

}  // namespace gridsolve
