#pragma once

#include <span>
#include <vector>

#include "layouts/layout.hpp"

namespace gridsolve::cpu {

// Brings rows into cache a few lines at a time, from among work that does not wait for memory.
class Lookahead {
 public:
  struct Lines {
    const char *next = nullptr, *end = nullptr;
  };

  // Forgets what is left.
  void clear() {
    waiting_.assign(1, {});
    turn_ = waiting_.data();
    current = {};
  }

  // These follow clear(), and return the number of lines that they add. Null arrays are left out.
  template <class T>
  Index add(std::span<const Segment> segments, std::span<const T* const> arrays) {
    Index lines = 0;
    for (const Segment& segment : segments) {
      for (const T* array : arrays)
        lines += array == nullptr ? 0 : add(array + segment.offset, segment.count);
    }
    return lines;
  }

  template <class T>
  Index add(const T* values, Index count) {
    const auto* first = reinterpret_cast<const char*>(values);
    const Index skew = reinterpret_cast<std::uintptr_t>(first) % kLine, bytes = count * sizeof(T);
    waiting_.back() = {first - skew, first + bytes};
    waiting_.emplace_back();
    turn_ = waiting_.data();
    return ceil_div(skew + bytes, kLine) + 1;
  }

  // Starts afresh, on rows that lie far apart.
  template <class T>
  Index aim(std::span<const Segment> segments, std::span<const T* const> arrays) {
    touch_pages(segments, arrays);
    clear();
    return add(segments, arrays);
  }

  // A loop works on a copy of `current`, which can stay in registers, and puts it back. Half a line for each
  // vector of work is as much as memory delivers.
  void fetch_gently(Lines& lines) { fetch<3>(lines, kLine / 2); }

  void fetch_now(Index count) {
    Lines lines = current;
    for (Index i = 0; i < count; ++i) fetch<2>(lines, kLine);
    current = lines;
  }

  Lines current;

 private:
  static constexpr Index kLine = 64, kPage = 4096;

  template <int kLocality>
  void fetch(Lines& lines, Index pace) {
    if (__builtin_expect(lines.next < lines.end, true)) {
      __builtin_prefetch(lines.next, 0, kLocality);
      lines.next += pace;
    } else if (turn_ != nullptr && turn_->next != nullptr) {
      lines = *turn_++;
    }
  }

  // A processor may drop prefetches that miss its TLB, and in a virtual machine even huge pages can fill that
  // 4 KB at a time. What is read is not used, so it does not matter if another thread is writing it.
  template <class T>
  __attribute__((no_sanitize("thread"))) static void touch_pages(std::span<const Segment> segments,
                                                                 std::span<const T* const> arrays) {
    for (const volatile T* array : arrays) {
      if (array == nullptr) continue;
      for (const auto& [x, count, offset] : segments) {
        [[maybe_unused]] T value = array[offset + count - 1];
        for (Index i = 0; i < count; i += kPage / sizeof(T)) value = array[offset + i];
      }
    }
  }

  std::vector<Lines> waiting_;  // ends with an empty one
  const Lines* turn_ = nullptr;
};

}  // namespace gridsolve::cpu
