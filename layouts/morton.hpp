#pragma once

#include "layouts/layout.hpp"

namespace gridsolve {

// Contiguous blocks in Z order. The curve skips what lies outside the grid, so nothing is padded.
struct Morton {
  static constexpr std::string_view kName = "morton";
  Tiling tiling;

  GRIDSOLVE_HD constexpr Index size() const { return tiling.blocks.count() * tiling.block_storage(); }
  GRIDSOLVE_HD constexpr Index row_stride() const { return tiling.block.nx; }

  // Climbs the quadtree, counting the blocks in the quadrants that the curve has already left.
  GRIDSOLVE_HD constexpr Index block_offset(Index block_column, Index block_row) const {
    Index before = 0;
    for (Index side = 1; side <= (block_column | block_row); side *= 2) {
      const Index left = block_column & -(2 * side), bottom = block_row & -side;
      if ((block_row & side) != 0) before += side * lesser(2 * side, tiling.blocks.nx - left);
      if ((block_column & side) != 0) before += side * lesser(side, tiling.blocks.ny - bottom);
    }
    return before * tiling.block_storage();
  }

  GRIDSOLVE_HD constexpr explicit Morton(Tiling blocks) : tiling(blocks) {}
};

}  // namespace gridsolve
