// What a memory layout has to say, and what follows from that for every layout.
#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

#include "layouts/geometry.hpp"

namespace gridsolve {

// This many elements fill whole 64-byte cache lines in either precision.
inline constexpr Index kLineElements = 16;

// A grid cut into blocks of one shape. The last block row and column may be ragged.
struct Tiling {
  Extent grid, block, blocks;

  Tiling() = default;
  GRIDSOLVE_HD constexpr Tiling(Extent grid_size, Extent block_shape)
      : grid(grid_size),
        block{lesser(block_shape.nx, grid.nx), lesser(block_shape.ny, grid.ny)},
        blocks{ceil_div(grid.nx, block.nx), ceil_div(grid.ny, block.ny)} {}

  // The points of a rectangle of blocks.
  GRIDSOLVE_HD constexpr Rect points(Rect range) const {
    return intersect({range.x0 * block.nx, range.y0 * block.ny, range.x1 * block.nx, range.y1 * block.ny},
                     whole(grid));
  }

  // Room for one contiguous block. All but tiny blocks are padded so that no two share a cache line.
  GRIDSOLVE_HD constexpr Index block_storage() const {
    return block.count() < 4 * kLineElements ? block.count() : round_up(block.count(), kLineElements);
  }
};

// A layout is a small value, usable on host and device, that places the blocks of a tiling in memory.
// Inside a block, a row is contiguous and rows lie row_stride() apart.
template <class L>
concept Layout = std::is_trivially_copyable_v<L> && std::constructible_from<L, Tiling> &&
    requires(const L layout, Index block_column, Index block_row) {
  { L::kName } -> std::convertible_to<std::string_view>;
  { layout.tiling } -> std::convertible_to<Tiling>;
  { layout.size() } -> std::same_as<Index>;
  { layout.row_stride() } -> std::same_as<Index>;
  { layout.block_offset(block_column, block_row) } -> std::same_as<Index>;
};

// Divides twice, so hot loops take blocks or segments instead.
template <Layout L>
GRIDSOLVE_HD constexpr Index offset_of(const L& layout, Index x, Index y) {
  const Extent block = layout.tiling.block;
  return layout.block_offset(x / block.nx, y / block.ny) + y % block.ny * layout.row_stride() + x % block.nx;
}

// Points [x, x + count) of one row, contiguous in memory from `offset`.
struct Segment {
  Index x, count, offset;
};

// Visits columns [x0, x1) of row y from left to right, in as few segments as the layout allows.
template <Layout L, class Visit>
constexpr void for_each_segment(const L& layout, Index y, Index x0, Index x1, Visit visit) {
  if (x0 >= x1) return;
  const Extent block = layout.tiling.block;
  const Index block_row = y / block.ny, row = y % block.ny * layout.row_stride();
  Index column = x0 / block.nx;
  Segment segment{x0, 0, layout.block_offset(column, block_row) + row + x0 % block.nx};
  while (++column * block.nx < x1) {
    const Index x = column * block.nx, offset = layout.block_offset(column, block_row) + row;
    segment.count = x - segment.x;
    if (offset == segment.offset + segment.count) continue;
    visit(segment);
    segment = {x, 0, offset};
  }
  segment.count = x1 - segment.x;
  visit(segment);
}

}  // namespace gridsolve
