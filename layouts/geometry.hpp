// Indices, sizes and rectangles. Every pair is x first.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define GRIDSOLVE_HD __host__ __device__
#else
#define GRIDSOLVE_HD
#endif

namespace gridsolve {

using Index = std::int64_t;

GRIDSOLVE_HD constexpr Index lesser(Index a, Index b) { return a < b ? a : b; }
GRIDSOLVE_HD constexpr Index greater(Index a, Index b) { return a < b ? b : a; }
GRIDSOLVE_HD constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
GRIDSOLVE_HD constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

struct Extent {
  Index nx = 0, ny = 0;

  GRIDSOLVE_HD constexpr Index count() const { return nx * ny; }
  bool operator==(const Extent&) const = default;
};

// Columns [x0, x1) of rows [y0, y1).
struct Rect {
  Index x0 = 0, y0 = 0, x1 = 0, y1 = 0;

  GRIDSOLVE_HD constexpr Index width() const { return x1 - x0; }
  GRIDSOLVE_HD constexpr Index height() const { return y1 - y0; }
  GRIDSOLVE_HD constexpr bool empty() const { return x1 <= x0 || y1 <= y0; }
  GRIDSOLVE_HD constexpr Index count() const { return empty() ? 0 : width() * height(); }
  GRIDSOLVE_HD constexpr bool contains(Index x, Index y) const {
    return x0 <= x && x < x1 && y0 <= y && y < y1;
  }
  // Where point (x, y) lies in a dense row-major copy of this rectangle.
  GRIDSOLVE_HD constexpr Index offset(Index x, Index y) const { return (y - y0) * width() + (x - x0); }
  bool operator==(const Rect&) const = default;
};

GRIDSOLVE_HD constexpr Rect whole(Extent extent) { return {0, 0, extent.nx, extent.ny}; }

GRIDSOLVE_HD constexpr Rect intersect(Rect a, Rect b) {
  return {greater(a.x0, b.x0), greater(a.y0, b.y0), lesser(a.x1, b.x1), lesser(a.y1, b.y1)};
}

}  // namespace gridsolve
