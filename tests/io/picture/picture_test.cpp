#include "io/picture/picture.hpp"

#include <gmock/gmock.h>
#include <png.h>

#include <cmath>
#include <numeric>

#include "tests/support/direct_solve/direct_solve.hpp"

namespace gridsolve {
namespace {

using Rgba = std::array<int, 4>;

constexpr Rgba kViolet{68, 1, 84, 255}, kTeal{33, 145, 140, 255}, kYellow{253, 231, 37, 255};

struct Drawn {
  Drawn(const Grid& grid, const std::vector<double>& field) {
    const std::vector<unsigned char> file = draw_png(grid, reader_of(field, grid.size));
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_TRUE(png_image_begin_read_from_memory(&image, file.data(), file.size()));
    image.format = PNG_FORMAT_RGBA;
    size = {image.width, image.height};
    bytes.resize(4 * size.count());
    EXPECT_TRUE(png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr));
  }

  Rgba at(Index column, Index row_from_top) const {
    const png_byte* pixel = &bytes[4 * (row_from_top * size.nx + column)];
    return {pixel[0], pixel[1], pixel[2], pixel[3]};
  }

  Extent size;
  std::vector<png_byte> bytes;
};

// CIE L*.
double lightness(const Rgba& colour) {
  const auto linear = [&](int c) { return std::pow((colour[c] / 255.0 + 0.055) / 1.055, 2.4); };
  return 116 * std::cbrt(0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2)) - 16;
}

TEST(Picture, HasYUpwardsInTheDomainsProportions) {
  const Drawn drawn({.size = {4, 2}, .width = 1, .height = 2}, {-3, 0, 0, 1, 5, 0, 0, NAN});
  ASSERT_EQ(drawn.size, (Extent{256, 512}));
  EXPECT_EQ(drawn.at(0, 511), kViolet);
  EXPECT_EQ(drawn.at(255, 511), kTeal);
  EXPECT_EQ(drawn.at(0, 0), kYellow);
  EXPECT_EQ(drawn.at(255, 0)[3], 0);
}

TEST(Picture, GetsLighterEvenlyAndKeepsToItsLargestSize) {
  std::vector<double> ramp(20480);
  std::iota(ramp.begin(), ramp.end(), 0);
  const Drawn drawn({.size = {20480, 1}, .width = 20480}, ramp);
  ASSERT_EQ(drawn.size, (Extent{2048, 16}));
  for (Index x = 0; x < 2048; ++x) {
    ASSERT_NEAR(lightness(drawn.at(x, 3)), std::lerp(lightness(kViolet), lightness(kYellow), x / 2047.0), 2)
        << x;
  }
}

TEST(Picture, OfAConstantIsOneColour) { EXPECT_EQ(Drawn({.size = {2, 2}}, {7, 7, 7, 7}).at(9, 9), kTeal); }

}  // namespace
}  // namespace gridsolve
