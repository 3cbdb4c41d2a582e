// A layout as the SIMD kernels see it. They ask once a block or row, so that layouts do not multiply with
// instruction sets at compile time.
#pragma once

#include <algorithm>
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
    for_each_segment(layout_, y, x0, x1, [&](Segment segment) { segments.emplace_back() = segment; });
  }

 private:
  L layout_;
};

// The part of a block's row that lies in `area`. It locates those points and their neighbours.
struct BlockRow {
  BlockRow(const Addressing& addressing, Index column, Index y, Rect area) : row(y) {
    const auto [grid, block, blocks] = addressing.tiling;
    const Index stride = addressing.row_stride, block_row = y / block.ny, level = y % block.ny,
                left = column * block.nx;
    const auto offset = [&](Index block_column, Index other_row, Index i, Index j) {
      return addressing.block_offset(block_column, other_row) + j * stride + i;
    };
    x0 = greater(left, area.x0);
    const Index x1 = std::min({left + block.nx, grid.nx, area.x1});
    count = x1 - x0;
    column_before = x0 > 0 ? x0 - 1 : grid.nx - 1;
    row_below = y > 0 ? y - 1 : grid.ny - 1;
    const Index before = x0 > 0 ? column - 1 : blocks.nx - 1, below = y > 0 ? block_row - 1 : blocks.ny - 1;
    own = offset(column, block_row, x0 - left, level);
    south = level > 0 ? own - stride : offset(column, below, x0 - left, row_below - below * block.ny);
    north = level + 1 < block.ny && y + 1 < grid.ny
                ? own + stride
                : offset(column, y + 1 < grid.ny ? block_row + 1 : 0, x0 - left, 0);
    west = x0 > left ? own - 1 : offset(before, block_row, column_before - before * block.nx, level);
    east = x1 < lesser(left + block.nx, grid.nx) ? own + count
                                                 : offset(x1 < grid.nx ? column + 1 : 0, block_row, 0, level);
  }

  Index operator()(Index x, Index y) const {
    if (y != row) return (y == row_below ? south : north) + x - x0;
    if (x0 <= x && x < x0 + count) return own + x - x0;
    return x == column_before ? west : east;
  }

  Index row, row_below, x0, count, column_before;
  Index own, west, east, south, north;
};

}  // namespace gridsolve::cpu
