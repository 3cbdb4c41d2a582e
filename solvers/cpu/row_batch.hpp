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
  }

  // Adds columns [x0, x1) of row y, which wrap where the grid is periodic and are cut off where it is not.
  // The x of its segments counts from `origin`.
  void add(Index y, Index x0, Index x1, Index origin) {
    topology_.x.for_each_stretch(x0, x1, [&](Index x, Index first, Index count) {
      append(y, {x - origin, count, first});
    });
    starts_.push_back(segments_.size());
  }

  // The same for any stretches of columns, whose offsets are positions in the grid's row.
  void add(Index y, std::span<const Segment> stretches) {
    for (const Segment& stretch : stretches) append(y, stretch);
    starts_.push_back(segments_.size());
  }

  std::span<const Segment> row(Index i) const {
    return {segments_.data() + starts_[i], segments_.data() + starts_[i + 1]};
  }
  std::span<const Segment> segments() const { return segments_; }

 private:
  void append(Index y, Segment stretch) {
    if (!topology_.y.has(y)) return;
    const auto [x, count, first] = stretch;
    std::size_t added = segments_.size();
    addressing_->append_segments(topology_.y.wrap(y), first, first + count, segments_);
    for (; added < segments_.size(); ++added) segments_[added].x += x - first;
  }

  const Addressing* addressing_;
  Topology topology_;
  std::vector<Segment> segments_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace gridsolve::cpu
