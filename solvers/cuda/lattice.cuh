#pragma once

#include "solvers/cuda/for_each.cuh"
#include "solvers/multigrid/executor.hpp"

namespace gridsolve::cuda {

// The points of a multigrid task, with threads packed onto them: where it takes only every second column or
// row, the coordinates of `packed` count pairs.
class Lattice {
 public:
  // A task's rows may run past either end of a ring. This takes those that lie `turn` times round it.
  template <class H>
  Lattice(const multigrid::Trip<H>& trip, const multigrid::Task<H>& task, Index turn)
      : level(trip.level.extent()), points_(task.points) {
    using namespace multigrid;
    const Index shift = turn * level.ny;
    const Rows rows = trip.rows_of(task), tallied = trip.tallied_rows();
    const Rect area = intersect(task.area, {0, rows.first - shift, level.nx, rows.last - shift});
    const bool even_rows = (points_ & (kEvenEven | kOddEven)) != 0,
               odd_rows = (points_ & (kEvenOdd | kOddOdd)) != 0;
    x0_ = area.x0;
    x1_ = area.x1;
    step_x_ = (points_ & points_ >> 1 & (kEvenEven | kEvenOdd)) == 0 ? 2 : 1;
    step_y_ = even_rows && odd_rows ? 1 : 2;
    first_y_ = even_rows ? 0 : 1;
    tallied_y0_ = tallied.first - shift;
    tallied_y1_ = tallied.last - shift;
    to_system_row = trip.system_row(shift);
    if (area.empty()) return;
    packed = {area.x0 / step_x_, ceil_div(area.y0 - first_y_, step_y_), ceil_div(area.x1, step_x_),
              ceil_div(area.y1 - first_y_, step_y_)};
  }

  // Calls use(x, y) for the points that a column of `packed` stands for. They all have the same x, so the
  // compiler works out what depends on it only once.
  template <class Use>
  __device__ void for_points(Cover::Column column, Use use) const {
    int y = first_y_ + step_y_ * column.y;
    const int x = step_x_ * column.x + (step_x_ == 2 && !multigrid::includes(points_, 0, y) ? 1 : 0);
    if (x < x0_ || x >= x1_ || !multigrid::includes(points_, x, y)) return;
#pragma unroll 1
    for (; y < first_y_ + step_y_ * column.end_y; y += step_y_ * blockDim.y) use(x, y);
  }

  __device__ bool tallies(int y) const { return tallied_y0_ <= y && y < tallied_y1_; }

  Extent level;
  Rect packed;
  int to_system_row;  // from a row of the level

 private:
  multigrid::Points points_;
  int x0_, x1_, step_x_, step_y_, first_y_, tallied_y0_, tallied_y1_;
};

}  // namespace gridsolve::cuda
