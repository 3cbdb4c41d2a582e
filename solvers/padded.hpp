// A piece of the grid together with the ring of points around it.
#pragma once

#include <algorithm>
#include <functional>

#include "solvers/scratch.hpp"
#include "solvers/topology.hpp"

namespace gridsolve {

inline Rect grown(Rect area) { return {area.x0 - 1, area.y0 - 1, area.x1 + 1, area.y1 + 1}; }

// Calls visit(piece, shift_x, shift_y) for the pieces of the grid that make up `area` and the ring around it.
// A piece from across a periodic edge belongs at its own indices plus the shifts.
template <class Visit>
void for_each_piece_around(const Topology& topology, Rect area, Visit visit) {
  const Rect frame = grown(area);
  const auto [nx, ny] = topology.extent();
  for (const Index dy : {Index{0}, -ny, ny}) {
    for (const Index dx : {Index{0}, -nx, nx}) {
      if ((dx != 0 && !topology.x.periodic) || (dy != 0 && !topology.y.periodic)) continue;
      const Rect piece =
          intersect({frame.x0 - dx, frame.y0 - dy, frame.x1 - dx, frame.y1 - dy}, {0, 0, nx, ny});
      if (!piece.empty()) visit(piece, dx, dy);
    }
  }
}

// Values on a rectangle and the ring around it. Past a non-periodic edge they are `outside`.
template <class T = double>
class Padded {
 public:
  // read(piece, dense) gives values, and convert(value) what is kept of each.
  template <class Read, class Convert = std::identity>
  Padded(const Topology& topology, Rect area, T outside, Read read, Convert convert = {})
      : frame_(grown(area)), values_(frame_.count()) {
    std::fill_n(values_.data(), frame_.width(), outside);
    std::fill_n(place(frame_.x0, area.y1), frame_.width(), outside);
    for (Index y = area.y0; y < area.y1; ++y) *place(frame_.x0, y) = *place(area.x1, y) = outside;
    Scratch<T> dense(frame_.count());
    for_each_piece_around(topology, area, [&](Rect piece, Index dx, Index dy) {
      read(piece, dense.data());
      for (Index y = piece.y0; y < piece.y1; ++y) {
        const T* row = dense.data() + piece.offset(piece.x0, y);
        std::transform(row, row + piece.width(), place(piece.x0 + dx, y + dy), convert);
      }
    });
  }

  // Point (x, y), followed by the rest of its row.
  const T* from(Index x, Index y) const { return values_.data() + frame_.offset(x, y); }
  T operator()(Index x, Index y) const { return *from(x, y); }

 private:
  T* place(Index x, Index y) { return values_.data() + frame_.offset(x, y); }

  Rect frame_;
  Scratch<T> values_;
};

}  // namespace gridsolve
