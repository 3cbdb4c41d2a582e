#include "solvers/system.hpp"

#include <atomic>
#include <exception>

namespace gridsolve {

std::vector<Rect> chunks_of(Rect area) {
  constexpr Index kPoints = 1 << 16;
  std::vector<Rect> chunks;
  if (area.empty()) return chunks;
  const Index widest = kPoints / (area.height() <= kShortSide ? greater(area.height(), 8) : 8);
  const Index width = ceil_div(area.width(), ceil_div(area.width(), widest)), height = kPoints / width;
  for (Index y = area.y0; y < area.y1; y += height) {
    for (Index x = area.x0; x < area.x1; x += width) {
      chunks.push_back(intersect({x, y, x + width, y + height}, area));
    }
  }
  return chunks;
}

void parallel_for(Index count, const std::function<void(Index)>& work) {
  std::atomic<Index> failed = count;
  std::exception_ptr failure;
#pragma omp parallel for schedule(static) if (count > 1)
  for (Index i = 0; i < count; ++i) {
    if (i > failed) continue;
    try {
      work(i);
    } catch (...) {
#pragma omp critical(gridsolve_parallel_for)
      if (i < failed) {
        failed = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gridsolve
