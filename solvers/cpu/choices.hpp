// The automatic choices of the CPU back end, made from the cache sizes.
#pragma once

#include <span>

#include "solvers/backend.hpp"
#include "solvers/cpu/caches.hpp"

namespace gridsolve::cpu {

// The plan's execution settings with nothing left open, and the fuse depth cut to what the order allows.
ExecutionSettings choose_execution(const Topology& topology, const std::optional<Interior>& interior,
                                   const BackendPlan& plan);

// The points that `depth` stages read to update `area`. They run past a periodic edge and stop at any other.
inline Rect grown(Rect area, Index depth, const Topology& topology) {
  const auto before = [&](Axis axis, Index i) { return axis.periodic ? i - depth : greater(i - depth, 0); };
  const auto after = [&](Axis axis, Index i) {
    return axis.periodic ? i + depth : lesser(i + depth, axis.size);
  };
  return {before(topology.x, area.x0), before(topology.y, area.y0), after(topology.x, area.x1),
          after(topology.y, area.y1)};
}

struct FusedStrip {
  Rect area;
  std::vector<Stage> stages;  // without the colours of seams that are too far away to matter
};

// The vertical strips that a fused pass cuts a thread's area into, each narrow enough for a band to stay in
// L1.
std::vector<FusedStrip> fused_strips(Rect area, std::span<const Stage> stages, const Topology& topology,
                                     Index element_bytes);

// Whether an unfused sweep writes rows of this length past the cache. Such stores are slow on part of a line.
inline constexpr Index kLongRowBytes = 4096;
constexpr bool worth_streaming(Index row_bytes) { return row_bytes >= kLongRowBytes || row_bytes % 64 == 0; }

// How a pass of Gauss-Seidel goes through the grid.
struct SlabShape {
  Index height, chunk;  // the rows of a slab, and the columns that it does before the one above may
  bool one_trip;        // the stages share vectors. Otherwise each goes along the slab by itself
};

SlabShape slab_shape(const Topology& topology, Index depth, bool stored, int threads);

}  // namespace gridsolve::cpu
