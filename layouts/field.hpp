#pragma once

#include <algorithm>

#include "layouts/buffer.hpp"
#include "layouts/layout.hpp"

namespace gridsolve {

// One value a grid point, stored in layout L. It starts as zeros.
template <class T, Layout L>
class Field {
 public:
  explicit Field(L layout) : layout_(layout), values_(layout.size()) {}

  const L& layout() const { return layout_; }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  T& operator()(Index x, Index y) { return values_[offset_of(layout_, x, y)]; }
  T operator()(Index x, Index y) const { return values_[offset_of(layout_, x, y)]; }

  // Copies `area` out to a dense row-major array.
  void read(Rect area, double* dense) const {
    for (Index y = area.y0; y < area.y1; ++y) {
      for_each_segment(layout_, y, area.x0, area.x1, [&](Segment s) {
        std::copy_n(data() + s.offset, s.count, dense + area.offset(s.x, y));
      });
    }
  }

  // Copies `area` in from a dense row-major array, rounding to T.
  void write(Rect area, const double* dense) {
    for (Index y = area.y0; y < area.y1; ++y) {
      for_each_segment(layout_, y, area.x0, area.x1, [&](Segment s) {
        std::copy_n(dense + area.offset(s.x, y), s.count, data() + s.offset);
      });
    }
  }

 private:
  L layout_;
  Buffer<T> values_;
};

}  // namespace gridsolve
