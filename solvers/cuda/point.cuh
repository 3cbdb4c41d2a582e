// What a stage does to one point, for every kernel.
#pragma once

#include "solvers/cuda/kernels.hpp"
#include "solvers/cuda/launch.cuh"

namespace gridsolve::cuda {

// Whether positions [first, last] are clear of the rim and of seams, where points differ from each other.
GRIDSOLVE_HD inline bool regular(Axis axis, Form form, Index first, Index last) {
  const bool special_ends = axis.periodic ? axis.has_seam() : form != Form::kStored;
  return !special_ends || (first > 0 && last < axis.size - 1);
}

template <class T>
__device__ Star<T> star_at(const T* centre, int pitch) {
  return {centre[0], centre[-1], centre[1], centre[-pitch], centre[pitch]};
}

// The coefficient arrays that a kernel copies to shared memory, in this order. A uniform problem has at most
// the first.
enum Plane { kRhs, kEast, kNorth, kLeak, kInverseDiagonal, kPlanes };

template <class T>
GRIDSOLVE_HD int plane_count(const Operator<T>& op) {
  return op.stored() ? kPlanes : op.rhs != nullptr ? 1 : 0;
}

// Starts copying one point's coefficients to planes that lie `plane_size` apart.
template <Form kForm, class T>
__device__ void start_copying_coefficients(T* to, int plane_size, const Operator<T>& op, Index offset) {
  if constexpr (kForm == Form::kStored) {
    start_copy(to + kEast * plane_size, op.east + offset);
    start_copy(to + kNorth * plane_size, op.north + offset);
    start_copy(to + kLeak * plane_size, op.leak + offset);
    start_copy(to + kInverseDiagonal * plane_size, op.inverse_diagonal + offset);
  }
  if (kForm != Form::kLaplace && op.rhs != nullptr) start_copy(to, op.rhs + offset);
}

// Reads them back, given the places of the point and of two neighbours. The rim is not included.
template <Form kForm, class T>
__device__ Coefficients<T> copied_coefficients(const T* here, const T* west, const T* south, int plane_size,
                                               const Operator<T>& op) {
  if constexpr (kForm == Form::kStored) {
    return {west[kEast * plane_size],           here[kEast * plane_size], south[kNorth * plane_size],
            here[kNorth * plane_size],          here[kLeak * plane_size], *here,
            here[kInverseDiagonal * plane_size]};
  } else {
    Coefficients<T> c = op.interior;
    if (kForm != Form::kLaplace && op.rhs != nullptr) c.rhs = *here;
    return c;
  }
}

template <class T>
struct Visited {
  T value;    // after the stage
  T measure;  // the change or, in a stage that does not update, the residual
};

template <Form kForm, class T>
__device__ Visited<T> visit(bool updates, const Star<T>& u, const Coefficients<T>& c, T omega) {
  if (!updates) return {u.centre, c.inverse_diagonal != 0 ? stencil::residual(u, c) : T{0}};
  const T value = stencil::relaxed<kForm>(u, c, omega);
  return {value, value - u.centre};
}

// The same anywhere in the grid, minding colours and the rim. `c` applies off the rim.
template <Form kForm, class T>
__device__ Visited<T> visit_at(int x, int y, Stage stage, const Star<T>& u, const Coefficients<T>& c,
                               const Equations<T>& equations) {
  const Topology& topology = equations.op.topology;
  if (stage.colour != Stage::kEveryColour && stage.colour != topology.colour(x, y)) return {u.centre, 0};
  if (kForm != Form::kStored && topology.on_rim(x, y)) {
    return visit<Form::kStored>(stage.updates, u, equations.op.on_rim(x, y), equations.omega);
  }
  return visit<kForm>(stage.updates, u, c, equations.omega);
}

template <class T>
__device__ T with_term(T total, T measure, Norm norm, const Equations<T>& equations) {
  return combine(norm, total, term(norm, measure, equations.square_scale));
}

// The points of one block's tile.
struct Tile {
  int x0, y0, width, height;

  // The part of tile (column, row) that lies within the grid's columns and rows [first_y, end_y).
  __device__ Tile(int column, int row, int full_width, int full_height, int nx, int first_y, int end_y)
      : x0(column * full_width),
        y0(max(row * full_height, first_y)),
        width(min(full_width, nx - x0)),
        height(min((row + 1) * full_height, end_y) - y0) {}

  // Shares out the points around the tile, and calls use(i, j, offset) for this thread's. They may belong to
  // other blocks of the layout, or lie across a periodic edge.
  template <class T, class Use>
  __device__ void for_halo(const Equations<T>& equations, Use use) const {
    const Extent grid = equations.op.topology.extent();
    for (int n = thread_rank(); n < 2 * (width + height); n += thread_count()) {
      const bool far_side = n >= width + height;
      const int along = far_side ? n - (width + height) : n;
      const int i = along < width ? along : far_side ? width : -1;
      const int j = along >= width ? along - width : far_side ? height : -1;
      use(i, j, equations.at(wrapped(x0 + i, grid.nx), wrapped(y0 + j, grid.ny)));
    }
  }
};

}  // namespace gridsolve::cuda
