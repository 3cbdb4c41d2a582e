// Which rank owns which points, and which more it holds.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "solvers/topology.hpp"

namespace gridsolve::mpi {

// Positions [begin, end) along one axis.
struct Interval {
  Index begin = 0, end = 0;

  Index size() const { return end - begin; }
  bool operator==(const Interval&) const = default;
};

// The positions within `depth` of `owned`, in intervals that do not cross a periodic edge.
std::vector<Interval> around(Axis axis, Interval owned, Index depth);

// A Cartesian grid of ranks, x fastest, with one rectangle of points each.
class Decomposition {
 public:
  Decomposition(Topology topology, Extent ranks) : topology_(topology), ranks_(ranks) {}

  const Topology& topology() const { return topology_; }
  Extent ranks() const { return ranks_; }
  int size() const { return static_cast<int>(ranks_.count()); }

  Rect owned(int rank) const;
  // The owned points and those within `depth` of them, in pieces that do not cross a periodic edge.
  std::vector<Rect> surroundings(int rank, Index depth) const;
  // The owned points that lie more than `depth` from any other rank's.
  Rect interior(int rank, Index depth) const;

 private:
  Topology topology_;
  Extent ranks_;
};

// The grid of ranks that has the shortest borders. None if there are too few points to go round.
std::optional<Extent> squarest_ranks(const Topology& topology, int count);

// One axis of a window: the grid's axis with one stretch left out. That stretch is a multiple of `alignment`
// long, or lies at the far end, so points keep their colour. A window that
// reaches across a periodic edge is a shorter ring, on which the seam is still the last point.
class WindowAxis {
 public:
  WindowAxis(Axis grid, Interval owned, Index halo, Index alignment);

  Axis axis() const { return axis_; }
  Index to_window(Index i) const { return i < gap_at_ ? i : i - gap_; }
  Index to_grid(Index i) const { return i < gap_at_ ? i : i + gap_; }
  // The one or two intervals of the window that are contiguous in the grid.
  std::vector<Interval> stretches() const;
  // Whether the window lacks the neighbour that its point i has in the grid, before or after it.
  bool cut_before(Index i) const {
    return i == gap_at_ && gap_ > 0 ? true : i == 0 && grid_.periodic && !axis_.periodic;
  }
  bool cut_after(Index i) const {
    return i + 1 == gap_at_ ? gap_ > 0 : i + 1 == axis_.size && !axis_.periodic && grid_.has(to_grid(i) + 1);
  }

 private:
  Axis grid_, axis_;
  Index gap_at_ = 0, gap_ = 0;
};

// The points that one rank holds: its own and a halo. To its back end they are a grid like any other.
struct Window {
  Window(const Decomposition& decomposition, int rank, Index halo);

  Topology topology() const { return {x.axis(), y.axis()}; }
  // These take a rectangle that is contiguous in both.
  Rect to_window(Rect area) const { return moved(area, x.to_window(area.x0), y.to_window(area.y0)); }
  Rect to_grid(Rect area) const { return moved(area, x.to_grid(area.x0), y.to_grid(area.y0)); }

  WindowAxis x, y;
  Rect owned;  // in the window

 private:
  static Rect moved(Rect area, Index x0, Index y0) { return {x0, y0, x0 + area.width(), y0 + area.height()}; }
};

// Copies the points of `part` between the dense row-major arrays of two rectangles that contain it.
template <class T>
void copy_part(Rect part, Rect from_area, const T* from, Rect to_area, T* to) {
  for (Index y = part.y0; y < part.y1; ++y) {
    std::copy_n(from + from_area.offset(part.x0, y), part.width(), to + to_area.offset(part.x0, y));
  }
}

}  // namespace gridsolve::mpi
