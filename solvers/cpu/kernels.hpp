// The three ways in which a thread runs stages. Each is compiled for every SIMD target, in simd/.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "layouts/buffer.hpp"
#include "solvers/cpu/addressing.hpp"
#include "solvers/cpu/lookahead.hpp"
#include "solvers/operator.hpp"
#include "solvers/pass.hpp"

namespace gridsolve::cpu {

template <class T>
struct Job {
  const Addressing& addressing;
  Operator<T> op;
  Form form;
  T omega, square_scale;
  std::int64_t simd_target;
  bool exceeds_cache;  // prefetching and streaming stores pay
  const T* in = nullptr;
  T* out = nullptr;  // `in` again, to work in place
  std::span<const Stage> stages = {};
  Norm norm = Norm::kResidual;
  std::optional<Rect> clip = {};  // run_direct leaves out the points beyond it
};

// What one thread keeps to itself.
template <class T>
struct alignas(64) Worker {
  std::vector<double> totals;  // one a check of the pass
  Buffer<T> scratch;
  Lookahead lookahead;
  double seconds = 0;

  // Room whose contents are finite but otherwise arbitrary.
  T* room(Index count) {
    // Enough for a huge page, on which cache sets follow addresses.
    if (scratch.size() < count) scratch = Buffer<T>(greater(count, kHugePage / sizeof(T)));
    return scratch.data();
  }

  void tally(Norm norm, const Stage& stage, double part) {
    totals[stage.check] = combine(norm, totals[stage.check], part);
  }
};

// One stage over a rectangle of blocks, directly on the layout. A stage that updates and is checked under the
// residual norm measures the field that it reads.
template <class T>
void run_direct(const Job<T>& job, Rect blocks, Worker<T>& worker);

// All stages over a rectangle of points in one trip through memory, from `in` to `out`.
template <class T>
void run_band(const Job<T>& job, Rect area, Worker<T>& worker);

// Gauss-Seidel cuts the grid into slabs of rows. Threads take them in turn, each trailing the one below.
struct Slabs {
  struct alignas(64) Progress {
    std::atomic<Index> columns = 0;  // finished, counting on through each trip along the slab
  };

  Index begin, end, height;  // in rows of the first stage
  std::vector<Progress> progress;
};

// All stages over one slab, in place and in the serial loop's order.
template <class T>
void run_wavefront(const Job<T>& job, Slabs& slabs, Index slab, Worker<T>& worker);

}  // namespace gridsolve::cpu
