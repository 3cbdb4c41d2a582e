#include "solvers/cpu/partition.hpp"

#include <gmock/gmock.h>

#include "solvers/cpu/choices.hpp"

namespace gridsolve::cpu {
namespace {

TEST(Partition, DealsEachAutomaticBlockOnceAndEvenly) {
  for (const Extent grid : {Extent{4096, 4096}, {5003, 3001}, {1024, 1024}, {300, 20000}, {20000, 1100}}) {
    for (const int threads : {1, 2, 3, 7, 16, 64}) {
      for (const Partition partition : {Partition::kTiles, Partition::kStrips}) {
        const BackendPlan plan{.execution = {.threads = threads}};
        const Tiling tiling(grid, *choose_execution({{grid.nx}, {grid.ny}}, std::nullopt, plan).block);
        std::vector<int> owners(tiling.blocks.count());
        Index most = 0;
        for (const Rect part : deal_blocks(tiling, threads, partition)) {
          most = greater(most, tiling.points(part).count());
          for (Index y = part.y0; y < part.y1; ++y) {
            for (Index x = part.x0; x < part.x1; ++x) ++owners.at(y * tiling.blocks.nx + x);
          }
        }
        EXPECT_THAT(owners, testing::Each(1));
        EXPECT_LE(most, 1.15 * grid.count() / threads) << grid.nx << "x" << grid.ny << " on " << threads;
      }
    }
  }
}

}  // namespace
}  // namespace gridsolve::cpu
