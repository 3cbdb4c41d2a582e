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

// What a formula sees of the point (x, y) of a level. SIMD cursors have the same members. I is the type
// of a coordinate: a GPU takes twice the instructions for 64 bits.
template <class H, class Value = H, class I = Index>
struct PointCursor {
  using V = Value;

  Extent level;
  I x, y;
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

  GRIDSOLVE_INLINE I coarse_x(const Plane<H>& plane) const {
    return plane.topology.x.size < level.nx ? x >> 1 : x;
  }
  GRIDSOLVE_INLINE I coarse_y(const Plane<H>& plane) const {
    return plane.topology.y.size < level.ny ? y >> 1 : y;
  }

  // No step reaches more than once round a ring.
  GRIDSOLVE_INLINE static V load(const Plane<H>& plane, I i, I j) {
    const I size = plane.topology.x.size, period = plane.topology.x.periodic ? size : 0;
    return static_cast<V>(*plane.at(i < 0 ? i + period : i < size ? i : i - period, j));
  }
};

// For steps with kOnLayout. offset(x, row) locates a point in the back end's fields.
template <class H, class T, class Offset, class I = Index>
struct LayoutCursor : PointCursor<H, T, I> {
  const Operator<T>& op;
  T* u;
  Offset offset;
  I row;  // the back end's own number for row y: see Trip::system_row

  GRIDSOLVE_INLINE Coefficients<T> equation() const { return op.at(this->x, row, offset); }
  GRIDSOLVE_INLINE T iterate() const { return u[offset(this->x, row)]; }
  GRIDSOLVE_INLINE void set_iterate(T value) const { u[offset(this->x, row)] = value; }

  // The conductance past a plain edge is zero, so any value serves, but not one that another thread writes.
  GRIDSOLVE_INLINE Star<T> star() const {
    const Axis across = op.topology.x, up = op.topology.y;
    const I i = this->x;
    return {iterate(), u[offset(across.wrap(i - 1), row)], u[offset(across.wrap(i + 1), row)],
            u[offset(i, up.has(row - 1) ? up.wrap(row - 1) : row)],
            u[offset(i, up.has(row + 1) ? up.wrap(row + 1) : row)]};
  }
};

// formulas::apply(step, cursor)
namespace formulas {
using stencil::residual;
#include "solvers/multigrid/steps.inc"
}  // namespace formulas

}  // namespace gridsolve::multigrid
