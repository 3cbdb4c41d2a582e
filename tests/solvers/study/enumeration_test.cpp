// The model against counts made point by point.
#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <set>

#include "layouts/all.hpp"
#include "solvers/cpu/choices.hpp"
#include "solvers/cpu/partition.hpp"
#include "solvers/study/cpu_model.hpp"

namespace gridsolve {
namespace {

using Point = std::pair<Index, Index>;
using Points = std::set<Point>;

Points points_of(Rect area) {
  Points points;
  for (Index y = area.y0; y < area.y1; ++y) {
    for (Index x = area.x0; x < area.x1; ++x) points.insert({x, y});
  }
  return points;
}

// A random small run, and who owns what in it.
struct Case {
  explicit Case(unsigned seed, int fuse = 1) {
    std::mt19937 random(seed);
    const auto between = [&](Index least, Index most) {
      return least + Index(random() % (most - least + 1));
    };
    arrays.topology = {{2 * between(2, 22), between(0, 3) == 0}, {2 * between(2, 22), between(0, 3) == 0}};
    for (Axis* axis : {&arrays.topology.x, &arrays.topology.y})
      axis->size += axis->periodic ? 0 : between(0, 1);
    arrays.count = static_cast<int>(between(1, 6));
    arrays.element = 4 * between(1, 2);
    execution = {.threads = between(1, 7),
                 .layout = std::string(kLayoutNames[seed % kLayoutNames.size()]),
                 .block = Extent{between(1, 20), between(1, 12)},
                 .fuse = fuse,
                 .partition = between(0, 1) == 0 ? Partition::kTiles : Partition::kStrips};
    tiling = {arrays.topology.extent(), *execution.block};
    for (const Rect& blocks : cpu::deal_blocks(tiling, *execution.threads, execution.partition)) {
      owned.push_back(points_of(tiling.points(blocks)));
    }
  }

  CpuModel model(Order order) const { return {arrays, order, execution, Index{1} << 30}; }
  Work work(Order order, Index sweeps) const {
    return model(order).work_of(plan_pass(arrays.topology, order, 0, sweeps, 0, Norm::kResidual));
  }

  // The points and their neighbours, the diagonal ones too if `corners`.
  Points widened(const Points& points, bool corners) const {
    const auto [across, up] = arrays.topology;
    Points wider;
    for (const auto& [x, y] : points) {
      for (const auto& [dx, dy] : points_of({-1, -1, 2, 2})) {
        if ((corners || dx * dy == 0) && across.has(x + dx) && up.has(y + dy)) {
          wider.insert({across.wrap(x + dx), up.wrap(y + dy)});
        }
      }
    }
    return wider;
  }

  Index foreign_points(int depth, bool corners) const {
    Index count = 0;
    for (const Points& own : owned) {
      Points read = own;
      for (int stage = 0; stage < depth; ++stage) read = widened(read, corners);
      count += std::ssize(read) - std::ssize(own);
    }
    return count;
  }

  Index shared_lines() const {
    std::map<Index, std::set<std::size_t>> writers;
    with_layout(execution.layout, tiling, [&](auto layout) {
      for (std::size_t thread = 0; thread < owned.size(); ++thread) {
        for (const auto& [x, y] : owned[thread])
          writers[offset_of(layout, x, y) * arrays.element / 64].insert(thread);
      }
    });
    return std::ranges::count_if(writers, [](const auto& line) { return line.second.size() > 1; });
  }

  // Gauss-Seidel's threads take slabs in turn, each stage a row lower than the last.
  void deal_slabs(Index stages) {
    const Index height = cpu::slab_shape(arrays.topology, stages, arrays.stored(), *execution.threads).height;
    owned.assign(*execution.threads, {});
    for (const auto& [x, y] : points_of(whole(tiling.grid))) {
      for (Index lag = 0; lag < stages; ++lag) owned[(y + lag) / height % owned.size()].insert({x, y});
    }
  }

  Arrays arrays{};
  ExecutionSettings execution;
  Tiling tiling{};
  std::vector<Points> owned;
};

constexpr unsigned kCases = 60;

TEST(Enumeration, UnfusedSweeps) {
  for (unsigned seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    const Case c(seed);
    const Index array = c.tiling.grid.count() * c.arrays.element,
                halo = c.foreign_points(1, false) * c.arrays.element;
    const Work jacobi = c.work(Order::kSimultaneous, 1), red_black = c.work(Order::kColoured, 1);
    EXPECT_EQ(jacobi.halo, halo);
    EXPECT_EQ(red_black.halo, halo);
    // Jacobi fetches the lines of its second array before it fills them. Red-black makes two trips, in place.
    EXPECT_EQ(jacobi.read, (c.arrays.count + 1) * array + halo);
    EXPECT_EQ(jacobi.written, array);
    EXPECT_EQ(red_black.read, 2 * (c.arrays.count * array + halo));
    EXPECT_EQ(red_black.written, 2 * array);
    for (std::size_t thread = 0; thread < c.owned.size(); ++thread) {
      EXPECT_EQ(jacobi.updates[thread], c.owned[thread].size());
    }
  }
}

TEST(Enumeration, FusedSweeps) {
  for (unsigned seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    const Case c(seed, 4);
    const Index array = c.tiling.grid.count() * c.arrays.element,
                halo = c.foreign_points(4, true) * c.arrays.element;
    const Work jacobi = c.work(Order::kSimultaneous, 4);
    EXPECT_EQ(jacobi.halo, halo);
    EXPECT_EQ(c.work(Order::kColoured, 2).halo, halo);
    EXPECT_EQ(jacobi.written, array);
    EXPECT_EQ(std::accumulate(jacobi.updates.begin(), jacobi.updates.end(), -jacobi.redundant),
              4 * c.tiling.grid.count());
    // Across a periodic edge a thread reads some of its own points twice.
    if (c.arrays.topology.x.periodic || c.arrays.topology.y.periodic) continue;
    EXPECT_EQ(jacobi.read, c.arrays.count * (array + halo) + array);
  }
}

TEST(Enumeration, SharedCacheLines) {
  int sharing = 0;
  for (unsigned seed = 0; seed < 3 * kCases; ++seed) {
    Case c(seed);
    EXPECT_EQ(c.model(Order::kSimultaneous).shared_cache_lines(1), c.shared_lines()) << seed;
    sharing += c.shared_lines() > 0 ? 1 : 0;
  }
  EXPECT_GT(sharing, kCases);
}

TEST(Enumeration, GaussSeidel) {
  for (unsigned seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    Case c(seed);
    c.arrays.topology.y.periodic = false;
    c.deal_slabs(1);
    const Work work = c.work(Order::kLexicographic, 1);
    for (std::size_t thread = 0; thread < c.owned.size(); ++thread) {
      EXPECT_EQ(work.updates[thread], c.owned[thread].size());
    }
    EXPECT_EQ(work.halo, c.foreign_points(1, false) * c.arrays.element);
    c.deal_slabs(3);
    EXPECT_EQ(c.model(Order::kLexicographic).shared_cache_lines(3), c.shared_lines());
  }
}

}  // namespace
}  // namespace gridsolve
