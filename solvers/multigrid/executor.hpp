// What a back end does for multigrid: it keeps planes, and runs steps over them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "solvers/multigrid/steps.hpp"

namespace gridsolve::multigrid {

// Sets of points, by the parities of x and y in that order.
using Points = unsigned;
inline constexpr Points kEvenEven = 1, kOddEven = 2, kEvenOdd = 4, kOddOdd = 8, kAllPoints = 15;

GRIDSOLVE_HD constexpr bool includes(Points points, Index x, Index y) {
  return (points >> ((x & 1) + 2 * (y & 1)) & 1) != 0;
}

// No trip has a greater lag.
inline constexpr Index kMaxLag = 24;

// A step, at those of `points` that lie in `area`. Steps on the layout take kAllPoints.
template <class H>
struct Task {
  Step<H> step;
  Points points;
  Rect area;
  // How many rows it must stay behind a task of lag 0 when rows are pipelined. Lags never fall along a trip.
  // A task of lag 0 reads up to kGhostRows rows away.
  Index lag = 0;
};

// Tasks on one level. The result is that of running each to its end before the next begins.
template <class H>
struct Trip {
  Topology level;
  std::vector<Task<H>> tasks = {};
  // Here coefficient planes repeat every second column. Empty unless the problem is uniform.
  Rect steady = {};
  // The planes of this level and the next whose rows come from memory, and are worth fetching ahead.
  std::vector<Plane<H>> distant = {};
  // It fills planes whose rows share slots, from others like them. Each process then runs all of it.
  bool replicated = false;

  // Set where a process has only part of the level. The last task then covers the owned rows, which alone are
  // tallied, and earlier ones as many more as it depends on.
  Rows owned = {};
  Index first_system_row = 0;  // the row, perhaps negative, that the back end's system calls 0

  bool partial() const { return owned.count() > 0; }
  Rows tallied_rows() const { return partial() ? owned : Rows{0, level.y.size}; }

  // Not yet wrapped, nor cut to the task's area.
  Rows rows_of(const Task<H>& task) const {
    if (!partial()) return {0, level.y.size};
    const Index more = tasks.back().lag - task.lag;
    if (level.y.periodic) return {owned.first - more, owned.last + more};
    return {greater(owned.first - more, 0), lesser(owned.last + more, level.y.size)};
  }

  // For a row of rows_of().
  Index system_row(Index y) const { return partial() ? y - first_system_row : level.y.wrap(y); }
};

template <class H>
class Executor {
 public:
  virtual ~Executor() = default;

  // A plane of zeros.
  virtual OwnedPlane<H> allocate(const PlaneSpec& spec) = 0;

  // Totals have the same bits from run to run. If `wanted` is not set they are ignored, and the work may go
  // on after the call returns.
  virtual Totals run(const Trip<H>& trip, bool wanted) = 0;
  // The same, for a partial trip whose input outside the owned rows is still on its way: arrive() waits for
  // it and writes it. An executor may first do what does not depend on it.
  virtual Totals run_overlapped(const Trip<H>& trip, bool wanted, const std::function<void()>& arrive) {
    arrive();
    return run(trip, wanted);
  }

  // Copies rows to or from a dense row-major array on the host, with columns in their natural order.
  virtual void read(const Plane<H>& plane, Rows rows, std::span<H> dense) = 0;
  virtual void write(const Plane<H>& plane, Rows rows, std::span<const H> dense) = 0;

  // Whether this process solves the coarsest level. The others pass empty arrays to read and write for it.
  virtual bool hosts_coarsest() const { return true; }
};

// The hierarchy is in single precision unless the contrast forbids it. They must not outlive their back end.
struct Executors {
  std::unique_ptr<Executor<float>> narrow;
  std::unique_ptr<Executor<double>> wide;
};

}  // namespace gridsolve::multigrid
