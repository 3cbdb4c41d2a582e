// Runs a step at one point: all that a GPU thread or a plain loop needs.
#pragma once

#include "solvers/multigrid/steps.hpp"
#include "solvers/operator.hpp"

#if defined(__CUDA_ARCH__)
#define GRIDSOLVE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define GRIDSOLVE_UNROLL
#else
#define GRIDSOLVE_UNROLL _Pragma("GCC unroll 32")
#endif

namespace gridsolve::multigrid {

// What a formula sees of the point (x, y) of a level. SIMD cursors have the same members.
template <class H, class Value = H>
struct PointCursor {
  using V = Value;

  Extent level;
  Index x, y;
  Totals& totals;

  GRIDSOLVE_INLINE V constant(double value) const { return static_cast<V>(value); }
  GRIDSOLVE_INLINE void tally(Tally which, V term) { totals.include(which, term); }

  GRIDSOLVE_INLINE V operator()(const Plane<H>& plane, int dx = 0, int dy = 0) const {
    return load(plane, x + dx, y + dy);
  }
  // The same, for a plane that does not vary within the trip's `steady` rectangle.
  GRIDSOLVE_INLINE V coefficient(const Plane<H>& plane, int dx = 0, int dy = 0) const {
    return load(plane, x + dx, y + dy);
  }
  GRIDSOLVE_INLINE void store(const Plane<H>& plane, V value) const {
    *plane.at(x, y) = static_cast<H>(value);
  }

  // A plane of the next level, counting from the coarse point at or before this one.
  GRIDSOLVE_INLINE V coarse(const Plane<H>& plane, int dx, int dy) const {
    return load(plane, coarse_x(plane) + dx, coarse_y(plane) + dy);
  }
  GRIDSOLVE_INLINE void store_coarse(const Plane<H>& plane, V value) const {
    *plane.at(coarse_x(plane), coarse_y(plane)) = static_cast<H>(value);
  }

  GRIDSOLVE_INLINE Index coarse_x(const Plane<H>& plane) const {
    return plane.topology.x.size < level.nx ? x >> 1 : x;
  }
  GRIDSOLVE_INLINE Index coarse_y(const Plane<H>& plane) const {
    return plane.topology.y.size < level.ny ? y >> 1 : y;
  }

  GRIDSOLVE_INLINE static V load(const Plane<H>& plane, Index i, Index j) {
    const Axis axis = plane.topology.x;
    return static_cast<V>(*plane.at(axis.periodic ? axis.wrap(i) : i, j));
  }
};

// For steps with kOnLayout. offset(x, row) locates a point in the back end's fields.
template <class H, class T, class Offset>
struct LayoutCursor : PointCursor<H, T> {
  const Operator<T>& op;
  T* u;
  Offset offset;
  Index row;  // the back end's own number for row y: see Trip::system_row

  GRIDSOLVE_INLINE Coefficients<T> equation() const { return op.at(this->x, row, offset); }
  GRIDSOLVE_INLINE T iterate() const { return u[offset(this->x, row)]; }
  GRIDSOLVE_INLINE void set_iterate(T value) const { u[offset(this->x, row)] = value; }

  // Wrapping past a plain edge is harmless, as the conductance there is zero.
  GRIDSOLVE_INLINE Star<T> star() const {
    const Axis across = op.topology.x, up = op.topology.y;
    const Index i = this->x;
    return {iterate(), u[offset(across.wrap(i - 1), row)], u[offset(across.wrap(i + 1), row)],
            u[offset(i, up.wrap(row - 1))], u[offset(i, up.wrap(row + 1))]};
  }
};

// formulas::apply(step, cursor)
namespace formulas {
using stencil::residual;
#include "solvers/multigrid/steps.inc"
}  // namespace formulas

}  // namespace gridsolve::multigrid
