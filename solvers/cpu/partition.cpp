#include "solvers/cpu/partition.hpp"

#include <algorithm>

namespace gridsolve::cpu {
namespace {

// The blocks before cut number `index` of `parts`, as near as blocks allow to an equal share of the points.
Index cut(Index points, Index block, Index index, Index parts) {
  return index == parts ? ceil_div(points, block)
                        : (2 * points * index + parts * block) / (2 * parts * block);
}

// Threads stand in `rows` rows, whose heights follow the number of threads in them.
std::vector<Rect> deal_in_rows(const Tiling& tiling, Index threads, Index rows) {
  const auto [grid, block] = std::pair{tiling.grid, tiling.block};
  std::vector<Rect> parts;
  for (Index row = 0; row < rows; ++row) {
    const Index first = threads * row / rows, across = threads * (row + 1) / rows - first;
    for (Index i = 0; i < across; ++i) {
      parts.push_back({cut(grid.nx, block.nx, i, across), cut(grid.ny, block.ny, first, threads),
                       cut(grid.nx, block.nx, i + 1, across),
                       cut(grid.ny, block.ny, first + across, threads)});
    }
  }
  return parts;
}

// The slowest thread's work, where a point on its border costs as much as fused sweeps overlap there.
Index cost(const Tiling& tiling, const std::vector<Rect>& parts) {
  constexpr Index kOverlap = 32;
  Index worst = 0;
  for (const Rect& part : parts) {
    const Rect area = tiling.points(part);
    if (!area.empty()) worst = std::max(worst, (area.width() + kOverlap) * (area.height() + kOverlap));
  }
  return worst;
}

}  // namespace

std::vector<Rect> deal_blocks(const Tiling& tiling, int threads, Partition partition) {
  std::vector<Rect> best = deal_in_rows(tiling, threads, threads);
  if (partition == Partition::kStrips) return best;
  for (int rows = threads - 1; rows > 0; --rows) {
    std::vector<Rect> parts = deal_in_rows(tiling, threads, rows);
    if (cost(tiling, parts) < cost(tiling, best)) best = std::move(parts);
  }
  return best;
}

std::vector<Rect> frame_around(Rect inner, Rect outer) {
  std::vector<Rect> sides{{outer.x0, outer.y0, outer.x1, inner.y0},
                          {outer.x0, inner.y0, inner.x0, inner.y1},
                          {inner.x1, inner.y0, outer.x1, inner.y1},
                          {outer.x0, inner.y1, outer.x1, outer.y1}};
  std::erase_if(sides, [](const Rect& side) { return side.empty(); });
  return sides;
}

}  // namespace gridsolve::cpu
