// Where some stretches of rows lie in memory, for kernels that copy them to and from a cache-resident buffer.
#pragma once

#include <span>
#include <vector>

#include "solvers/cpu/addressing.hpp"
#include "solvers/topology.hpp"

namespace gridsolve::cpu {

class RowBatch {
 public:
  RowBatch(const Addressing& addressing, Topology topology) : addressing_(&addressing), topology_(topology) {}

  void clear() {
    segments_.clear();
    starts_.resize(1);
    points_ = next_segment_ = next_point_ = 0;
  }

  // Adds columns [x0, x1) of row y, which wrap where the grid is periodic and are cut off where it is not.
  // The x of its segments counts from `origin`.
  void add(Index y, Index x0, Index x1, Index origin) {
    const Axis axis = topology_.x;
    if (!axis.periodic) x0 = greater(x0, 0), x1 = lesser(x1, axis.size);
    for (Index x = x0; x < x1 && topology_.y.has(y);) {
      const Index first = axis.wrap(x), count = lesser(x1 - x, axis.size - first);
      std::size_t added = segments_.size();
      addressing_->append_segments(topology_.y.wrap(y), first, first + count, segments_);
      for (; added < segments_.size(); ++added) segments_[added].x += x - first - origin;
      x += count;
      points_ += count;
    }
    starts_.push_back(segments_.size());
  }

  std::span<const Segment> row(Index i) const {
    return {segments_.data() + starts_[i], segments_.data() + starts_[i + 1]};
  }
  Index points() const { return points_; }

  // Starts the next `points` or so of each array on their way to L2. Spread among the arithmetic, this hides
  // the trip to memory.
  template <class T>
  void prefetch(std::span<const T* const> arrays, Index points) {
    constexpr Index kLine = 64 / sizeof(T);
    while (points > 0 && next_segment_ < std::ssize(segments_)) {
      const Segment& segment = segments_[next_segment_];
      const Index first = segment.offset + next_point_, count = lesser(segment.count - next_point_, points);
      for (const T* array : arrays) {
        for (Index p = first & -kLine; p < first + count; p += kLine) __builtin_prefetch(array + p, 0, 2);
      }
      points -= count, next_point_ += count;
      if (next_point_ == segment.count) ++next_segment_, next_point_ = 0;
    }
  }

 private:
  const Addressing* addressing_;
  Topology topology_;
  std::vector<Segment> segments_;
  std::vector<std::size_t> starts_{0};
  Index points_ = 0, next_segment_ = 0, next_point_ = 0;
};

}  // namespace gridsolve::cpu
