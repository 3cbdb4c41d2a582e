#include <png.h>

#include "tests/io/fields/files.hpp"

namespace gridsolve {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

using Pictures = Files;

FieldFile colour(const char* name) { return {.path = {}, .color = name}; }
FieldFile range(double black, double white) { return {.path = {}, .range = std::array{black, white}}; }

TEST_F(Pictures, MapGreyLevelsOfEveryDepthTheWayTheyLook) {
  for (const int bits : {1, 2, 4, 8, 16}) {
    for (const Extent size : {Extent{11, 9}, {2, 3}, {1, 1}}) {
      Png picture{size, PNG_COLOR_TYPE_GRAY, bits, {}};
      const int white = (1 << bits) - 1;
      Values expected(size.count());
      for (Index p = 0; p < size.count(); ++p) {
        picture.samples.push_back((p * p * 7919 / 5) % (white + 1));
        expected[(size.ny - 1 - p / size.nx) * size.nx + p % size.nx] = 10 - 8.0 * picture.samples[p] / white;
      }
      for (const bool interlaced : {false, true}) {
        picture.interlaced = interlaced;
        EXPECT_THAT(values_of(open("a.png", picture.bytes(), range(10, 2))),
                    Pointwise(DoubleNear(1e-14), expected))
            << bits;
      }
    }
  }
}

TEST_F(Pictures, SelectAColourHoweverItIsStored) {
  // Red, blue and white over a transparent red, a nearly red and red.
  const std::vector<unsigned char> palette{255, 0, 0, 0, 0, 255, 255, 255, 255, 255, 0, 0, 254, 0, 0},
      alpha{255, 255, 255, 0, 255};
  const std::vector<int> indices{0, 1, 2, 3, 4, 0};
  std::vector<Png> pictures{{{3, 2}, PNG_COLOR_TYPE_PALETTE, 4, indices, false, palette, alpha}};
  for (const int bits : {8, 16}) {
    Png rgba{{3, 2}, PNG_COLOR_TYPE_RGBA, bits, {}}, rgb{{3, 2}, PNG_COLOR_TYPE_RGB, bits, {}};
    const int scale = bits == 8 ? 1 : 257;
    for (const int i : indices) {
      for (int c = 0; c < 3; ++c) {
        rgba.samples.push_back(palette[3 * i + c] * scale);
        rgb.samples.push_back((alpha[i] == 0 ? 255 : palette[3 * i + c]) * scale);
      }
      rgba.samples.push_back(alpha[i] * scale);
    }
    pictures.insert(pictures.end(), {rgba, rgb});
  }
  for (const Png& picture : pictures) {
    EXPECT_THAT(values_of(open("a.png", picture.bytes(), colour("#FF0000"))), ElementsAre(0, 0, 1, 1, 0, 0));
    EXPECT_THAT(values_of(open("a.png", picture.bytes(), colour("#fff"))), ElementsAre(1, 0, 0, 0, 0, 1));
    expect_refusal("a.png", picture.bytes(), "no pixel has the colour #00ff00", colour("#00ff00"));
    expect_refusal("a.png", picture.bytes(), "in colour. Select one with `color:`");
    expect_refusal("a.png", picture.bytes(), "commonest colours are #ff0000, #ffffff");
  }
}

TEST_F(Pictures, WithSmoothedOutlinesSaySo) {
  const auto note = [&](const std::vector<int>& levels) {
    return open("a.png", Png{{3, 4}, PNG_COLOR_TYPE_GRAY, 8, levels}.bytes(), colour("#000"))
        .on_grid({3, 4})
        .note;
  };
  EXPECT_THAT(note({0, 40, 255, 0, 90, 255, 0, 160, 255, 0, 220, 255}), testing::HasSubstr("anti-aliasing"));
  EXPECT_EQ(note({0, 128, 255, 0, 128, 255, 0, 128, 255, 0, 128, 255}), "");
}

TEST_F(Pictures, LieOnAWhitePage) {
  const Png picture{{3, 1}, PNG_COLOR_TYPE_GRAY_ALPHA, 8, {0, 255, 0, 0, 0, 51}};
  EXPECT_THAT(values_of(open("a.png", picture.bytes())), ElementsAre(0, 1, 0.8));
}

TEST_F(Pictures, NameWhatIsWrong) {
  std::string sound = Png{{2, 1}, PNG_COLOR_TYPE_GRAY, 8, {0, 255}}.bytes();
  expect_refusal("a.png", sound, "'red' is not a colour", colour("red"));
  expect_refusal("a.png", sound.substr(0, sound.size() - 20), "truncated");
  expect_refusal("a.png", Png{{40000, 40000}, PNG_COLOR_TYPE_GRAY, 1, {}}.bytes(),
                 "40000x40000, past the limit");
  sound[sound.size() - 18] ^= 1;
  expect_refusal("a.png", sound, "damaged");
}

}  // namespace
}  // namespace gridsolve
