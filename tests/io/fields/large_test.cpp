// Files that are read a piece at a time, or are more than an MPI rank keeps in memory.
#include <png.h>

#include "tests/io/fields/files.hpp"

namespace gridsolve {
namespace {

using LargeFiles = Files;

const FieldFile kBottom{.path = {}, .first_row = FirstRow::kBottom};

TEST_F(LargeFiles, ReadAlikeFromMemoryAndFromDisk) {
  // The picture's codes are more than a scratch file caches.
  constexpr Extent kSize{901, 700};
  Png picture{kSize, PNG_COLOR_TYPE_GRAY, 8, {}};
  Values expected, by_columns(kSize.count());
  std::string table;
  for (Index p = 0; p < kSize.count(); ++p) {
    picture.samples.push_back(p * p / 7 % 3 == 0 ? 255 : 0);
    expected.push_back(picture.samples.back() == 0 ? 0 : 1);
    by_columns[p % kSize.nx * kSize.ny + p / kSize.nx] = expected.back();
    table += std::string(expected.back() == 0 ? "0" : "1") + ((p + 1) % kSize.nx == 0 ? "\n" : " ");
  }
  for (const Index bytes : {spool_memory(), Index{1000}}) {
    const SpoolLimit limit(bytes);
    EXPECT_TRUE(values_of(open("a.txt", table, kBottom)) == expected);
    EXPECT_TRUE(values_of(open("a.npy", npy("<f8", "(700, 901)", bytes_of(by_columns), true))) == expected);
    for (const bool interlaced : {false, true}) {
      picture.interlaced = interlaced;
      EXPECT_TRUE(values_of(open("a.png", picture.bytes(), kBottom)) == expected);
    }
  }
}

TEST_F(LargeFiles, CountTheirLinesWhereverAPieceEnds) {
  constexpr Index kRows = 150'000;
  std::string rows;
  for (Index y = 0; y < kRows; ++y) rows += "1.5,2.5\r\n";
  std::string table = "\r\n" + rows + "1,x\r\n3,4";
  for (int title = 1; title <= 9; ++title)
    expect_refusal("a.csv", table.insert(0, "k"), "line 150002, column 2", kBottom);
  const std::string one_row = std::string(3 << 20, ' ') + "1 2 3\n";
  EXPECT_THAT(values_of(open("a.txt", one_row)), testing::ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace gridsolve
