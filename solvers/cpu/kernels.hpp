// The ways in which a thread runs stages. They are compiled for every SIMD target, in simd/.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <thread>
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

// One stage over a rectangle of points, in place and in the serial loop's order.
template <class T>
void run_serial(const Job<T>& job, const Stage& stage, Rect area, Worker<T>& worker);

// Gauss-Seidel cuts the grid into slabs of rows. Threads take them in turn, each trailing the one below.
class alignas(64) Slab {
 public:
  // Progress on this trip along the slab, in columns or diagonals.
  void publish(Index columns) { finished_.store(trips_ * kTrip + columns, std::memory_order_release); }
  void wait_for_the_one_below(Index columns) const {
    while (below != nullptr && below->finished_.load(std::memory_order_acquire) < trips_ * kTrip + columns)
      std::this_thread::yield();
  }
  void finish_trip(Index stages) {
    publish(kTrip / 2);
    ++trips_;
    y0 -= stages;
  }

  Index y0 = 0, height = 0;  // the rows of the trip's first stage. Each later one runs a row lower
  const Slab* below = nullptr;

 private:
  static constexpr Index kTrip = Index{1} << 48;

  Index trips_ = 0;
  std::atomic<Index> finished_ = 0;
};

// All stages over a slab in one trip, in place and in the serial loop's order, `chunk` columns at a time. Not
// for a periodic grid.
template <class T>
void run_wavefront(const Job<T>& job, Slab& slab, Index chunk, Worker<T>& worker);

}  // namespace gridsolve::cpu
