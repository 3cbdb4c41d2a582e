#include "io/picture/picture.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "solvers/errors.hpp"
#include "solvers/fold.hpp"
#include "solvers/scratch.hpp"

namespace gridsolve {
namespace {

constexpr int kShades = 255;  // the entry after them is transparent
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Nine evenly spaced colours of viridis (van der Walt, Smith and Firing; CC0), with straight lines between.
std::vector<png_byte> palette() {
  constexpr int kStops[][3] = {{68, 1, 84},    {71, 45, 123}, {59, 82, 139},  {44, 114, 142}, {33, 145, 140},
                               {40, 174, 128}, {94, 201, 98}, {173, 220, 48}, {253, 231, 37}};
  std::vector<png_byte> rgba(4 * (kShades + 1));
  for (int shade = 0; shade < kShades; ++shade) {
    const double position = 8.0 * shade / (kShades - 1);
    const int stop = std::min(static_cast<int>(position), 7);
    for (int c = 0; c < 3; ++c) {
      rgba[4 * shade + c] = std::lround(std::lerp(kStops[stop][c], kStops[stop + 1][c], position - stop));
    }
    rgba[4 * shade + 3] = 255;
  }
  return rgba;
}

// A pixel a point, unless that is too small to see or too large to open.
Extent picture_size(const Grid& grid) {
  constexpr double kSmallest = 512, kLargest = 2048, kThinnest = 16;
  const double pixel = std::min(grid.dx(), grid.dy());
  const double width = grid.size.nx * grid.dx() / pixel, height = grid.size.ny * grid.dy() / pixel;
  const double longest = std::max(width, height);
  const double zoom = longest > kLargest ? kLargest / longest : std::ceil(kSmallest / longest - 1e-9);
  return {std::lround(std::max(width * zoom, kThinnest)), std::lround(std::max(height * zoom, kThinnest))};
}

// The point under the middle of each pixel along an axis.
std::vector<Index> points_under(Index pixels, Index points) {
  std::vector<Index> under(pixels);
  for (Index i = 0; i < pixels; ++i) under[i] = (2 * i + 1) * points / (2 * pixels);
  return under;
}

}  // namespace

std::vector<unsigned char> draw_png(const Grid& grid, const FieldReader& field) {
  const Extent size = picture_size(grid);
  const std::vector<Index> columns = points_under(size.nx, grid.size.nx),
                           rows = points_under(size.ny, grid.size.ny);
  const std::vector<Rect> chunks = chunks_of(whole(grid.size));
  std::vector<double> shown(size.count()), lows(chunks.size()), highs(chunks.size());
  parallel_for(std::ssize(chunks), [&](Index c) {
    const Rect area = chunks[c];
    Scratch values(area.count());
    field(area, values.data());
    const auto finite = [&](Index p) { return std::isinf(values[p]) ? std::nan("") : values[p]; };
    lows[c] = fold(area.count(), finite, kLeast, kInfinity);
    highs[c] = fold(area.count(), finite, kGreatest, -kInfinity);
    const auto pixel = [](const std::vector<Index>& under, Index at) {
      return std::ranges::lower_bound(under, at) - under.begin();
    };
    const Rect pixels{pixel(columns, area.x0), pixel(rows, area.y0), pixel(columns, area.x1),
                      pixel(rows, area.y1)};
    for (Index j = pixels.y0; j < pixels.y1; ++j) {
      for (Index i = pixels.x0; i < pixels.x1; ++i)
        shown[(size.ny - 1 - j) * size.nx + i] = values[area.offset(columns[i], rows[j])];
    }
  });

  // Halved, so that the range cannot overflow.
  const double low = std::ranges::min(lows) / 2, range = std::ranges::max(highs) / 2 - low;
  std::vector<png_byte> shades(shown.size());
  std::ranges::transform(shown, shades.begin(), [&](double value) -> png_byte {
    if (!std::isfinite(value)) return kShades;
    return static_cast<png_byte>(std::lround((range > 0 ? (value / 2 - low) / range : 0.5) * (kShades - 1)));
  });

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = size.nx;
  image.height = size.ny;
  image.format = PNG_FORMAT_RGBA_COLORMAP;
  image.flags = PNG_IMAGE_FLAG_FAST;
  image.colormap_entries = kShades + 1;
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<unsigned char> file(bytes);
  if (png_image_write_to_memory(&image, file.data(), &bytes, 0, shades.data(), 0, palette().data()) == 0) {
    throw MachineError(std::string("cannot draw the picture: ") + image.message);
  }
  file.resize(bytes);
  return file;
}

}  // namespace gridsolve
