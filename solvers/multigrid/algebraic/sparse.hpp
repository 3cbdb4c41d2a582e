// Sparse rows, and the means to build them on many threads.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "layouts/buffer.hpp"

namespace gridsolve::algebraic {

using Point = std::int32_t;

struct Entry {
  Point column;
  float value;
};

// Hardware prefetching does not keep up with the many streams of a sparse loop. This gains a quarter.
template <int kLines>
void prefetch(const void* from) {
  __builtin_prefetch(static_cast<const char*>(from) + 64 * kLines);
}

struct SparseRows {
  struct Bounds {
    std::uint32_t begin, end;
  };

  Buffer<Bounds> bounds;
  Buffer<Entry> entries;  // with gaps, which are never touched and so take no memory

  Point size() const { return static_cast<Point>(bounds.size()); }
  std::span<const Entry> operator[](Point row) const {
    return {entries.data() + bounds[row].begin, entries.data() + bounds[row].end};
  }
  // The same, in a walk up (1) or down (-1) the rows.
  template <int kDirection = 1>
  std::span<const Entry> walk(Point row) const {
    const std::span<const Entry> found = (*this)[row];
    prefetch<kDirection * 8>(bounds.data() + row);
    prefetch<kDirection * 32>(found.data());
    prefetch<kDirection * 32 + 1>(found.data());
    return found;
  }
};

// The equations  sum of c (x[neighbour] - x) - leak x + rhs = 0,  c being the values of a point's links. The
// diagonal is implied, so rounding a conductance cannot add a leak. Coarse links and leaks may be negative.
struct Graph {
  SparseRows links;
  Buffer<double> leak;

  Point size() const { return links.size(); }
};

// Sums terms by column, for one row at a time.
class RowSum {
 public:
  explicit RowSum(Point columns) : slots_(2 * Index{columns}), found_(columns + 1), columns_(columns) {}

  // Starts a row. Slots are counted from `near`, any column close to the row's own, so that all rows use the
  // same few pages.
  void start(Point near) {
    centre_ = slots_.data() + (columns_ - (near & ~1023));
    count_ = 0;
  }
  void add(Point column, double term) {
    Slot& slot = centre_[column];
    found_[count_] = column;
    count_ += 1 - slot.used;
    slot = {slot.sum + term, 1};
  }
  Index size() const { return count_; }
  // Ends the row: calls use(column, sum) in the order that the columns first appeared.
  template <class Use>
  void drain(Use use) {
    for (Index k = 0; k < count_; ++k) {
      Slot& slot = centre_[found_[k]];
      const double sum = slot.sum;
      slot = {};
      use(found_[k], sum);
    }
  }

 private:
  struct Slot {
    double sum;
    Point used;
  };

  Buffer<Slot> slots_;
  Buffer<Point> found_;
  Slot* centre_ = nullptr;
  Index columns_, count_ = 0;
};

// Appends rows to one thread's share of a SparseRows.
class RowWriter {
 public:
  struct Full {};

  RowWriter(SparseRows& rows, Index begin, Index end) : rows_(rows), next_(begin), end_(end) {}

  // Gives `row` the candidates that pass keep(entry), without a branch on the outcome.
  template <class Candidates, class Keep>
  void write(Point row, const Candidates& candidates, Keep keep) {
    if (next_ + std::ssize(candidates) > end_) throw Full{};
    const Index begin = next_;
    Entry* const entries = rows_.entries.data();
    for (const Entry entry : candidates) {
      entries[next_] = entry;
      next_ += keep(entry) ? 1 : 0;
    }
    rows_.bounds[row] = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(next_)};
  }

  // Gives `row` the sums that are not zero, apart from its own column's.
  void write_links(Point row, RowSum& sums) {
    if (next_ + sums.size() > end_) throw Full{};
    Index next = next_;
    Entry* const entries = rows_.entries.data();
    sums.drain([&](Point column, double sum) {
      entries[next] = {column, static_cast<float>(sum)};
      next += (column != row) & (sum != 0);
    });
    rows_.bounds[row] = {static_cast<std::uint32_t>(next_), static_cast<std::uint32_t>(next)};
    next_ = next;
  }

 private:
  SparseRows& rows_;
  Index next_, end_;
};

// Calls work(first, last) on the threads, for ranges that make up [0, count). Each of the `count` stands for
// `points_each` points of work. The cut depends on the number of threads, so results must not depend on the
// cut.
void for_ranges(Point count, Index points_each, const std::function<void(Point, Point)>& work);

// The same, for work that writes rows [first, last), or leaves some empty. It starts over with more room if
// they average more than `room_per_row` entries.
SparseRows build_rows(Point count, Index room_per_row,
                      const std::function<void(Point, Point, RowWriter&)>& fill);

}  // namespace gridsolve::algebraic
