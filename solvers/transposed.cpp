#include "solvers/transposed.hpp"

#include "solvers/scratch.hpp"
#include "solvers/staged_assembly.hpp"

namespace gridsolve {
namespace {

Rect transposed(Rect area) { return {area.y0, area.x0, area.y1, area.x1}; }

template <class V>
Coefficients<V> transposed(const Coefficients<V>& c) {
  return {c.south, c.north, c.west, c.east, c.leak, c.rhs, c.inverse_diagonal};
}

// `from` is a dense array over `area`.
void transpose(Rect area, const double* from, double* to) {
  constexpr Index kTile = 8;
  const Index width = area.width(), height = area.height();
  for (Index y0 = 0; y0 < height; y0 += kTile) {
    for (Index x = 0; x < width; ++x) {
      for (Index y = y0; y < lesser(y0 + kTile, height); ++y) to[x * height + y] = from[y * width + x];
    }
  }
}

}  // namespace

bool worth_transposing(Extent grid, const ExecutionSettings& execution) {
  const bool open = execution.backend == BackendKind::kCpu && !execution.block && execution.fuse != 1;
  // By this width the cost of starting a row has faded, so the sizes at either side of it run alike.
  constexpr Index kLongRow = 512;
  return open && grid.nx <= kLongRow && grid.ny >= greater(2 * grid.nx, 128);
}

FieldReader transposed(FieldReader read) {
  return [read = std::move(read)](Rect area, double* values) {
    Scratch stored(area.count());
    read(transposed(area), stored.data());
    transpose(transposed(area), stored.data(), values);
  };
}

FieldWriter transposed(FieldWriter write) {
  return [write = std::move(write)](Rect area, const double* values) {
    Scratch stored(area.count());
    transpose(area, values, stored.data());
    write(transposed(area), stored.data());
  };
}

std::optional<Interior> TransposedSystem::interior() const {
  std::optional<Interior> interior = upright_.interior();
  if (interior) interior->coefficients = transposed(interior->coefficients);
  return interior;
}

std::vector<Rect> TransposedSystem::chunks() const {
  std::vector<Rect> chunks = upright_.chunks();
  for (Rect& chunk : chunks) chunk = transposed(chunk);
  return chunks;
}

double TransposedSystem::assemble(Rect area, const Planes& planes) const {
  return assemble_staged(
      upright_, transposed(area), {transposed(planes.coefficients), planes.start},
      [&](const double* dense, double* plane) { transpose(transposed(area), dense, plane); });
}

}  // namespace gridsolve
