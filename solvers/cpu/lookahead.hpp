#pragma once

#include <array>
#include <vector>

#include "solvers/cpu/addressing.hpp"

namespace gridsolve::cpu {

// Brings a row of the layout into cache a line at a time, from inside loops that do not wait for memory.
// Asked for in bursts, most lines would be dropped.
class Lookahead {
 public:
  struct Lines {
    const char *next = nullptr, *end = nullptr;
  };

  // Null arrays are left out.
  template <class T>
  void aim(const Addressing& addressing, std::array<const T*, 2> arrays, Index y) {
    segments_.clear();
    waiting_.clear();
    addressing.append_segments(y, 0, addressing.tiling.grid.nx, segments_);
    for (auto segment = segments_.rbegin(); segment != segments_.rend(); ++segment) {
      for (const T* array : arrays) {
        if (array == nullptr) continue;
        const T* first = array + segment->offset;
        waiting_.push_back(
            {reinterpret_cast<const char*>(first), reinterpret_cast<const char*>(first + segment->count)});
      }
    }
  }

  // A loop works on a copy of `current`, which can stay in registers, and puts it back.
  void fetch(Lines& lines) {
    if (lines.next < lines.end) {
      __builtin_prefetch(lines.next, 0, 2);
      lines.next += 64;
    } else if (!waiting_.empty()) {
      lines = waiting_.back();
      waiting_.pop_back();
    }
  }

  Lines current;

 private:
  std::vector<Segment> segments_;
  std::vector<Lines> waiting_;
};

}  // namespace gridsolve::cpu
