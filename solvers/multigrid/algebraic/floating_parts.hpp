#pragma once

#include <vector>

#include "solvers/multigrid/algebraic/sparse.hpp"

namespace gridsolve::algebraic {

// The connected parts that nothing anchors. A right-hand side sums to zero over each only to rounding, and
// conjugate gradients would chase that remainder with an ever larger constant.
class FloatingParts {
 public:
  FloatingParts() = default;
  // `part_of` holds each point's part, from 1 to `parts`, or 0 where it is anchored.
  FloatingParts(const Buffer<Point>& part_of, Point parts);

  // Takes each part's mean away.
  void centre(double* values);

 private:
  // A range of members_ within one part, small enough to balance the threads.
  struct Piece {
    Point part, begin, end;
    double sum = 0;
  };

  std::vector<Point> members_, sizes_;
  std::vector<Piece> pieces_;
};

}  // namespace gridsolve::algebraic
