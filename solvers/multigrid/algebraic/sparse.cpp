#include "solvers/multigrid/algebraic/sparse.hpp"

#include <omp.h>

#include <algorithm>
#include <limits>

#include "solvers/errors.hpp"
#include "solvers/system.hpp"

namespace gridsolve::algebraic {

void for_ranges(Point count, Index points_each, const std::function<void(Point, Point)>& work) {
  constexpr Index kWorthAThread = 2048;
  const Index parts =
      std::min<Index>({count, ceil_div(count * points_each, kWorthAThread), omp_get_max_threads()});
  parallel_for(parts, [&](Index part) { work(count * part / parts, count * (part + 1) / parts); });
}

SparseRows build_rows(Point count, Index room_per_row,
                      const std::function<void(Point, Point, RowWriter&)>& fill) {
  for (Index room = room_per_row; count * room <= std::numeric_limits<std::uint32_t>::max(); room *= 2) {
    SparseRows rows{Buffer<SparseRows::Bounds>(count), Buffer<Entry>(count * room)};
    try {
      for_ranges(count, 1, [&](Point first, Point last) {
        RowWriter writer(rows, first * room, last * room);
        fill(first, last, writer);
      });
      return rows;
    } catch (const RowWriter::Full&) {
      continue;
    }
  }
  throw MachineError("an algebraic multigrid level has more than 2^32 entries");
}

}  // namespace gridsolve::algebraic
