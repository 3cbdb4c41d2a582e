#include "solvers/system.hpp"

#include <atomic>
#include <exception>

namespace gridsolve {

std::vector<Rect> chunks_of(Rect area) {
  std::vector<Rect> chunks;
  if (area.empty()) return chunks;
  const Index widest = kChunkPoints / 8;
  const Index width = ceil_div(area.width(), ceil_div(area.width(), widest)), height = kChunkPoints / width;
  for (Index y = area.y0; y < area.y1; y += height) {
    for (Index x = area.x0; x < area.x1; x += width) {
      chunks.push_back(intersect({x, y, x + width, y + height}, area));
    }
  }
  return chunks;
}

std::vector<Rect> System::chunks() const { return chunks_of(whole(topology().extent())); }

std::array<Rect, 4> sides_of(Extent grid) {
  const auto [nx, ny] = grid;
  return {{{0, 0, nx, 1}, {0, ny - 1, nx, ny}, {0, 0, 1, ny}, {nx - 1, 0, nx, ny}}};
}

void assemble_line(const System& system, Rect line, const Planes& planes) {
  constexpr Index kPiece = 1024;
  parallel_for(ceil_div(line.count(), kPiece), [&](Index piece) {
    const Index first = piece * kPiece, x = line.x0 + (line.width() > 1 ? first : 0),
                y = line.y0 + (line.width() > 1 ? 0 : first);
    Planes part = planes;
    for (double** plane : part.each()) *plane += *plane != nullptr ? first : 0;
    system.assemble(intersect({x, y, x + kPiece, y + kPiece}, line), part);
  });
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
