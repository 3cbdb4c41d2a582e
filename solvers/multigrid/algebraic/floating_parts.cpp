#include "solvers/multigrid/algebraic/floating_parts.hpp"

#include <algorithm>

namespace gridsolve::algebraic {

FloatingParts::FloatingParts(const Buffer<Point>& part_of, Point parts) : sizes_(parts + 1) {
  constexpr Point kLargestPiece = 1024;
  for (Point i = 0; i < part_of.size(); ++i) ++sizes_[part_of[i]];
  std::vector<Point> next(parts + 1);
  Point count = 0;
  for (Point part = 1; part <= parts; ++part) {
    next[part] = count;
    count += sizes_[part];
    for (Point begin = next[part]; begin < count; begin += kLargestPiece) {
      pieces_.push_back({part, begin, std::min(count, begin + kLargestPiece)});
    }
  }
  members_.resize(count);
  for (Point i = 0; i < part_of.size(); ++i) {
    if (part_of[i] != 0) members_[next[part_of[i]]++] = i;
  }
}

void FloatingParts::centre(double* values) {
  if (pieces_.empty()) return;
  const auto for_pieces = [&](auto work) {
    for_ranges(pieces_.size(), members_.size() / pieces_.size(), [&](Point first, Point last) {
      for (Point k = first; k < last; ++k) work(pieces_[k]);
    });
  };
  for_pieces([&](Piece& piece) {
    double sum = 0;
    for (Point k = piece.begin; k < piece.end; ++k) sum += values[members_[k]];
    piece.sum = sum;
  });
  std::vector<double> sums(sizes_.size());
  for (const Piece& piece : pieces_) sums[piece.part] += piece.sum;
  for_pieces([&](const Piece& piece) {
    const double mean = sums[piece.part] / sizes_[piece.part];
    for (Point k = piece.begin; k < piece.end; ++k) values[members_[k]] -= mean;
  });
}

}  // namespace gridsolve::algebraic
