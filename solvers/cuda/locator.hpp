// Any layout as data, so that kernels are compiled once for all of them.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "layouts/layout.hpp"

namespace gridsolve::cuda {

// Coordinates are ints in kernels, with room to step past an edge. Offsets have 64 bits.
inline constexpr Index kLongestSide = Index{1} << 30;

// Exact division of [0, 2^31) by a multiplication: GPUs have no integer divider.
class Divider {
 public:
  Divider() = default;
  explicit Divider(std::uint32_t divisor)
      : shift_(31 + std::bit_width(divisor - 1)),
        multiplier_(((std::uint64_t{1} << shift_) + divisor - 1) / divisor) {}

  GRIDSOLVE_HD int operator()(int n) const {
    return static_cast<int>(std::uint64_t{multiplier_} * static_cast<std::uint32_t>(n) >> shift_);
  }

 private:
  std::uint32_t shift_ = 0, multiplier_ = 0;
};

struct Locator {
  Locator() = default;

  // `table` is a copy of block_table(layout) where the kernels can read it.
  template <Layout L>
  Locator(const L& layout, const Index* table)
      : block_width(layout.tiling.block.nx),
        block_height(layout.tiling.block.ny),
        block_column(block_width),
        block_row(block_height),
        row_stride(layout.row_stride()),
        block_offsets(table),
        step_x(table != nullptr ? 1 : layout.block_offset(1, 0)),
        step_y(table != nullptr ? layout.tiling.blocks.nx : layout.block_offset(0, 1)) {}

  GRIDSOLVE_HD Index operator()(Index x, Index y) const {
    const int column = block_column(static_cast<int>(x)), row = block_row(static_cast<int>(y));
    const Index block = column * step_x + row * step_y;
    return (block_offsets != nullptr ? block_offsets[block] : block) +
           (static_cast<int>(y) - row * block_height) * row_stride +
           (static_cast<int>(x) - column * block_width);
  }

  // How many rows, from y up, lie row_stride apart.
  GRIDSOLVE_HD int rows_left_in_block(int y) const { return (block_row(y) + 1) * block_height - y; }

  int block_width, block_height;
  Divider block_column, block_row;
  Index row_stride;
  const Index* block_offsets;
  Index step_x, step_y;  // from block to block: in the table if there is one, else in the field
};

// The offsets of all blocks, row by row. Empty where they are evenly spaced, which saves kernels a load.
template <Layout L>
std::vector<Index> block_table(const L& layout) {
  const Extent blocks = layout.tiling.blocks;
  std::vector<Index> table(blocks.count());
  bool even = true;
  for (Index row = 0; row < blocks.ny; ++row) {
    for (Index column = 0; column < blocks.nx; ++column) {
      const Index offset = table[row * blocks.nx + column] = layout.block_offset(column, row);
      even = even && offset == column * layout.block_offset(1, 0) + row * layout.block_offset(0, 1);
    }
  }
  return even ? std::vector<Index>{} : table;
}

}  // namespace gridsolve::cuda
