// A layout as the SIMD kernels see it. They ask once a block or row, so that layouts do not multiply with
// instruction sets at compile time.
#pragma once

#include <vector>

#include "layouts/layout.hpp"
#include "solvers/topology.hpp"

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
    const Extent grid = addressing.tiling.grid, block = addressing.tiling.block;
    const Axis columns{grid.nx, true}, rows{grid.ny, true};
    const auto offset = [&](Index i, Index j) {
      return addressing.block_offset(i / block.nx, j / block.ny) + j % block.ny * addressing.row_stride +
             i % block.nx;
    };
    x0 = greater(column * block.nx, area.x0);
    count = lesser((column + 1) * block.nx, area.x1) - x0;
    column_before = columns.wrap(x0 - 1);
    row_below = rows.wrap(y - 1);
    own = offset(x0, y);
    south = offset(x0, row_below);
    north = offset(x0, rows.wrap(y + 1));
    west = offset(column_before, y);
    east = offset(columns.wrap(x0 + count), y);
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
