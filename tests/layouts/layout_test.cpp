#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "layouts/all.hpp"
#include "layouts/field.hpp"

namespace gridsolve {
namespace {

std::vector<Tiling> awkward_tilings() {
  std::vector<Tiling> tilings{{{1, 1}, {1, 1}}, {{1, 37}, {8, 8}}, {{300, 3}, {7, 1000}}, {{17, 13}, {1, 1}}};
  std::mt19937 random(1);
  const auto draw = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
  for (int i = 0; i < 40; ++i) tilings.emplace_back(Extent{draw(70), draw(70)}, Extent{draw(20), draw(20)});
  return tilings;
}

template <class L>
class EveryLayout : public testing::Test {};
TYPED_TEST_SUITE(EveryLayout, AllLayouts<testing::Types>);

TYPED_TEST(EveryLayout, GivesEachPointItsOwnPlace) {
  for (const Tiling& tiling : awkward_tilings()) {
    const TypeParam layout(tiling);
    std::set<Index> places;
    for (Index y = 0; y < tiling.grid.ny; ++y) {
      for (Index x = 0; x < tiling.grid.nx; ++x) places.insert(offset_of(layout, x, y));
    }
    EXPECT_EQ(std::ssize(places), tiling.grid.count());
    EXPECT_GE(*places.begin(), 0);
    EXPECT_LT(*places.rbegin(), layout.size());
  }
}

TYPED_TEST(EveryLayout, CopiesRectanglesInAndOut) {
  for (const Tiling& tiling : awkward_tilings()) {
    Field<float, TypeParam> field{TypeParam(tiling)};
    const Rect area{tiling.grid.nx / 3, tiling.grid.ny / 4, tiling.grid.nx, tiling.grid.ny};
    std::vector<double> in(area.count()), out(area.count());
    std::iota(in.begin(), in.end(), 1);
    field.write(area, in.data());
    field.read(area, out.data());
    EXPECT_EQ(in, out);
    for (Index y = 0; y < tiling.grid.ny; ++y) {
      for (Index x = 0; x < tiling.grid.nx; ++x) {
        ASSERT_EQ(field(x, y), area.contains(x, y) ? in[area.offset(x, y)] : 0);
      }
    }
  }
}

TYPED_TEST(EveryLayout, ReachesPastFourBillionPoints) {
  const TypeParam layout(Tiling({100'000, 100'000}, {256, 32}));
  EXPECT_GE(offset_of(layout, 99'999, 99'999), 9'999'999'999);
  EXPECT_LT(offset_of(layout, 99'999, 99'999), layout.size());
}

TEST(Blocked, IsBlockRowBlockColumnRowColumn) {
  const Blocked layout(Tiling({12, 6}, {4, 2}));
  EXPECT_EQ(offset_of(layout, 9, 3), ((1 * 3 + 2) * 2 + 1) * 4 + 1);
}

TEST(Morton, FollowsTheZCurveWithoutGaps) {
  const Morton layout(Tiling({3, 3}, {1, 1}));
  std::vector<Index> order;
  for (Index i = 0; i < 9; ++i) order.push_back(offset_of(layout, i % 3, i / 3));
  EXPECT_EQ(order, (std::vector<Index>{0, 1, 4, 2, 3, 5, 6, 7, 8}));
  EXPECT_EQ(layout.size(), 9);
}

}  // namespace
}  // namespace gridsolve
