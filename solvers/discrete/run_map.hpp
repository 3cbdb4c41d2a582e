#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "layouts/geometry.hpp"

namespace gridsolve {

using Label = std::int32_t;

// Columns [x0, x1) of row y, all with one label.
struct Run {
  Index y, x0, x1;
  Label label;

  Index count() const { return x1 - x0; }
  Rect rect() const { return {x0, y, x1, y + 1}; }
};

// A label for each grid point, run-length coded, so that its size follows the detail and not the grid.
struct RunMap {
  struct Stretch {
    std::int32_t end;
    Label label;
  };
  using Row = std::vector<Stretch>;

  std::vector<Row> rows;  // none: every point has the label `fill`
  Label fill = 0;

  // Carries a row on to column `end`.
  static void extend(Row& row, Index end, Label label) {
    if (!row.empty() && row.back().label == label) row.pop_back();
    row.push_back({static_cast<std::int32_t>(end), label});
  }

  // Visits the runs of `area`, cut to fit it, in row order.
  template <class Visit>
  void for_each(Rect area, Visit visit) const {
    if (area.empty()) return;
    for (Index y = area.y0; y < area.y1; ++y) {
      if (rows.empty()) {
        visit(Run{y, area.x0, area.x1, fill});
        continue;
      }
      auto stretch = find(area.x0, y);
      for (Index x = area.x0; x < area.x1; x = stretch++->end) {
        visit(Run{y, x, lesser(stretch->end, area.x1), stretch->label});
      }
    }
  }

  Label at(Index x, Index y) const { return rows.empty() ? fill : find(x, y)->label; }

 private:
  Row::const_iterator find(Index x, Index y) const {
    return std::partition_point(rows[y].begin(), rows[y].end(), [x](Stretch s) { return s.end <= x; });
  }
};

// The smallest rectangle around both.
inline Rect enclose(Rect a, Rect b) {
  if (a.empty()) return b;
  return {lesser(a.x0, b.x0), lesser(a.y0, b.y0), greater(a.x1, b.x1), greater(a.y1, b.y1)};
}

// Whole rows that together fit in cache, for work that must not cut a run.
inline std::vector<Rect> bands_of(Extent grid) {
  const Index height = greater(1, (1 << 16) / grid.nx);
  std::vector<Rect> bands;
  for (Index y = 0; y < grid.ny; y += height) bands.push_back({0, y, grid.nx, lesser(y + height, grid.ny)});
  return bands;
}

}  // namespace gridsolve
