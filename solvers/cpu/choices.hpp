// The automatic choices of the CPU back end, made from the cache sizes.
#pragma once

#include "solvers/backend.hpp"
#include "solvers/cpu/caches.hpp"
#include "solvers/skew.hpp"

namespace gridsolve::cpu {

// The plan's execution settings with nothing left open, and the fuse depth cut to what the order allows.
ExecutionSettings choose_execution(const Topology& topology, const std::optional<Interior>& interior,
                                   const BackendPlan& plan);

// The vertical strips that a fused pass cuts a thread's area into, each narrow enough for a band to stay in
// L1.
std::vector<Rect> fused_strips(Rect area, const Skew& skew, Index element_bytes);

// Whether an unfused sweep writes rows of this length past the cache. Such stores are slow on part of a line.
inline constexpr Index kLongRowBytes = 4096;
constexpr bool worth_streaming(Index row_bytes) { return row_bytes >= kLongRowBytes || row_bytes % 64 == 0; }

// The most rows that one stage of Gauss-Seidel takes along together.
inline constexpr Index kSerialRows = 16;

// How a pass of Gauss-Seidel goes through the grid.
struct SlabShape {
  Index height, chunk;  // the rows of a slab, and the columns that it does before the one above may
  bool one_trip;        // the stages share vectors. Otherwise each goes along the slab by itself
};

SlabShape slab_shape(const Topology& topology, Index depth, bool stored, int threads);

// How many such passes should follow one another along the slabs before the threads meet.
int passes_in_flight(const Topology& topology, Index depth, bool stored, int threads);

}  // namespace gridsolve::cpu
