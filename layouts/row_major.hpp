#pragma once

#include "layouts/layout.hpp"

namespace gridsolve {

// [row][column]. Blocks are only tiles of work.
struct RowMajor {
  static constexpr std::string_view kName = "row-major";
  Tiling tiling;

  GRIDSOLVE_HD constexpr Index size() const { return row_stride() * tiling.grid.ny; }

  // Long rows start on a cache line, at an odd multiple so that a column does not fall in one cache set.
  GRIDSOLVE_HD constexpr Index row_stride() const {
    const Index nx = tiling.grid.nx;
    return nx < 16 * kLineElements ? nx : (ceil_div(nx, kLineElements) | 1) * kLineElements;
  }

  GRIDSOLVE_HD constexpr Index block_offset(Index block_column, Index block_row) const {
    return block_row * tiling.block.ny * row_stride() + block_column * tiling.block.nx;
  }

  GRIDSOLVE_HD constexpr explicit RowMajor(Tiling blocks) : tiling(blocks) {}
};

}  // namespace gridsolve
