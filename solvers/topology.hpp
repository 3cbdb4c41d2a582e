// Which points are neighbours, which lie on the rim, and their red-black colours.
#pragma once

#include "layouts/geometry.hpp"

namespace gridsolve {

struct Axis {
  Index size = 0;
  bool periodic = false;  // never with size 1

  // Whether position i, which may lie past either end, is a point of the grid.
  GRIDSOLVE_HD constexpr bool has(Index i) const { return periodic || (0 <= i && i < size); }
  GRIDSOLVE_HD constexpr Index wrap(Index i) const {
    return 0 <= i && i < size ? i : (i % size + size) % size;
  }
  GRIDSOLVE_HD constexpr bool on_rim(Index i) const { return !periodic && (i == 0 || i == size - 1); }
  // Calls visit(position, point, count) for the stretches of positions [begin, end) whose points are in
  // order.
  template <class Visit>
  void for_each_stretch(Index begin, Index end, Visit visit) const {
    if (!periodic) begin = greater(begin, 0), end = lesser(end, size);
    for (Index count = 0; begin < end; begin += count) {
      count = lesser(end - begin, size - wrap(begin));
      visit(begin, wrap(begin), count);
    }
  }
  // An odd ring cannot alternate colours, so its last point gets colours of its own.
  GRIDSOLVE_HD constexpr bool has_seam() const { return periodic && size % 2 == 1; }
  GRIDSOLVE_HD constexpr bool on_seam(Index i) const { return has_seam() && i == size - 1; }
};

struct Topology {
  Axis x, y;

  GRIDSOLVE_HD constexpr Extent extent() const { return {x.size, y.size}; }
  GRIDSOLVE_HD constexpr bool on_rim(Index i, Index j) const { return x.on_rim(i) || y.on_rim(j); }
  GRIDSOLVE_HD constexpr bool has_seam() const { return x.has_seam() || y.has_seam(); }

  // Red-black updates colours in rising order: 0 and 1 are even and odd i + j, 2 and 3 the same on the seam
  // column, 4 and 5 on the seam row, and 6 is their corner.
  GRIDSOLVE_HD constexpr int colour(Index i, Index j) const {
    return static_cast<int>((i + j) & 1) + (x.on_seam(i) ? 2 : 0) + (y.on_seam(j) ? 4 : 0);
  }
  static constexpr int kColours = 7;
  GRIDSOLVE_HD constexpr bool has_colour(int c) const {
    return ((c & 2) == 0 || x.has_seam()) && ((c & 4) == 0 || y.has_seam());
  }
};

}  // namespace gridsolve
