#pragma once

#include <functional>
#include <vector>

#include "solvers/multigrid/algebraic/sparse.hpp"

namespace gridsolve::algebraic {

// An order of a matrix's rows in which threads can read and write the columns of each row, with the result of
// a serial loop. Rows go in chunks, and chunks in rounds; no two chunks of a round come near the same column.
// It depends on the matrix alone.
class Schedule {
 public:
  enum class Own { kNothing, kColumn };  // whether row i uses column i as well
  using Work = std::function<void(Point first, Point last)>;

  Schedule(const SparseRows& rows, Point columns, Own own);

  void forwards(const Work& work) const;
  void backwards(const Work& work) const;

  // Rises in the forward order.
  Index place(Point row) const { return (Index{round_of_[row >> shift_]} << 32) + row; }

 private:
  void run(const std::vector<Point>& round, const Work& work) const;

  Point rows_;
  int shift_;  // a chunk is 2^shift_ rows
  std::vector<int> round_of_;
  std::vector<std::vector<Point>> rounds_;
};

}  // namespace gridsolve::algebraic
