#pragma once

#include "layouts/layout.hpp"

namespace gridsolve {

// [block row][block column][row][column]. Ragged blocks take the room of whole ones.
struct Blocked {
  static constexpr std::string_view kName = "blocked";
  Tiling tiling;

  GRIDSOLVE_HD constexpr Index size() const { return tiling.blocks.count() * tiling.block_storage(); }
  GRIDSOLVE_HD constexpr Index row_stride() const { return tiling.block.nx; }

  GRIDSOLVE_HD constexpr Index block_offset(Index block_column, Index block_row) const {
    return (block_row * tiling.blocks.nx + block_column) * tiling.block_storage();
  }

  GRIDSOLVE_HD constexpr explicit Blocked(Tiling blocks) : tiling(blocks) {}
};

}  // namespace gridsolve
