// A layout as the SIMD kernels see it. They ask once a block or row, so that layouts do not multiply with
// instruction sets at compile time.
#pragma once

#include <vector>

#include "layouts/layout.hpp"

namespace gridsolve::cpu {

class Addressing {
 public:
  Addressing(Tiling blocks, Index stride, Index elements)
      : tiling(blocks), row_stride(stride), size(elements) {}
  virtual ~Addressing() = default;

  virtual Index block_offset(Index block_column, Index block_row) const = 0;
  virtual void append_segments(Index y, Index x0, Index x1, std::vector<Segment>& segments) const = 0;

  const Tiling tiling;
  const Index row_stride, size;
};

template <Layout L>
class LayoutAddressing final : public Addressing {
 public:
  explicit LayoutAddressing(L layout)
      : Addressing(layout.tiling, layout.row_stride(), layout.size()), layout_(layout) {}

  Index block_offset(Index block_column, Index block_row) const override {
    return layout_.block_offset(block_column, block_row);
  }

  void append_segments(Index y, Index x0, Index x1, std::vector<Segment>& segments) const override {
    for_each_segment(layout_, y, x0, x1, [&](Segment segment) { segments.push_back(segment); });
  }

 private:
  L layout_;
};

}  // namespace gridsolve::cpu
