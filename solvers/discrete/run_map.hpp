#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "solvers/scratch.hpp"
#include "solvers/spool.hpp"
#include "solvers/system.hpp"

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
class RunMap {
 public:
  struct Stretch {
    std::int32_t end;
    Label label;
  };
  using Row = std::vector<Stretch>;

  // Until rows are added, every point has the label `fill`.
  explicit RunMap(Label fill = 0) : fill_(fill) {}

  // Carries a row on to column `end`.
  static void extend(Row& row, Index end, Label label) {
    if (!row.empty() && row.back().label == label) row.pop_back();
    row.push_back({static_cast<std::int32_t>(end), label});
  }

  void add_row(const Row& row) {
    stretches_.append(row);
    starts_.push_back(stretches_.size());
  }

  Index rows() const { return starts_.size() - 1; }
  Row row(Index y) const {
    Row row(starts_[y + 1] - starts_[y]);
    stretches_.read(starts_[y], row);
    return row;
  }

  // Visits the runs of `area`, cut to fit it, in row order.
  template <class Visit>
  void for_each(Rect area, Visit visit) const {
    if (area.empty()) return;
    Scratch<Stretch> stretches(rows() == 0 ? 0 : area.width());
    for (Index y = area.y0; y < area.y1; ++y) {
      if (rows() == 0) {
        visit(Run{y, area.x0, area.x1, fill_});
        continue;
      }
      const Index first = find(area.x0, y), last = find(area.x1 - 1, y);
      stretches_.read(first, std::span(stretches.data(), last + 1 - first));
      for (Index x = area.x0, i = 0; x < area.x1; x = stretches[i++].end) {
        visit(Run{y, x, lesser(stretches[i].end, area.x1), stretches[i].label});
      }
    }
  }

  Label at(Index x, Index y) const { return rows() == 0 ? fill_ : stretches_[find(x, y)].label; }

 private:
  Index find(Index x, Index y) const {
    Index low = starts_[y], high = starts_[y + 1] - 1;
    while (low < high) {
      const Index middle = (low + high) / 2;
      if (stretches_[middle].end <= x) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  Label fill_;
  Spool<Stretch> stretches_;
  Spool<Index> starts_{1};  // of each row, and the end of the last
};

// The smallest rectangle around both.
inline Rect enclose(Rect a, Rect b) {
  if (a.empty()) return b;
  return {lesser(a.x0, b.x0), lesser(a.y0, b.y0), greater(a.x1, b.x1), greater(a.y1, b.y1)};
}

// Whole rows that together fit in cache, for work that must not cut a run.
inline std::vector<Rect> bands_of(Extent grid) {
  const Index height = greater(1, kChunkPoints / grid.nx);
  std::vector<Rect> bands;
  for (Index y = 0; y < grid.ny; y += height) bands.push_back({0, y, grid.nx, lesser(y + height, grid.ny)});
  return bands;
}

}  // namespace gridsolve
