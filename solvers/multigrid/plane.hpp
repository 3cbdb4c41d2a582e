// The arrays of a multigrid level. A row holds its even columns and then its odd ones, so that the points of
// one colour are contiguous. Rows are found through a table, so that equal rows can share their storage.
#pragma once

#include <memory>
#include <vector>

#include "solvers/topology.hpp"

namespace gridsolve::multigrid {

// Rows [first, last). On a periodic grid they may run past either end, and wrap.
struct Rows {
  Index first = 0, last = 0;

  GRIDSOLVE_HD constexpr Index count() const { return last - first; }
  bool operator==(const Rows&) const = default;
};

// Steps read this far past a level's edges. There a plane wraps if it is periodic, and is zero if not.
inline constexpr Index kGhostRows = 2;

// A view, usable on the host or on a device.
template <class H>
struct Plane {
  H* data = nullptr;
  const Index* rows = nullptr;  // where each row starts, for y in [-kGhostRows, ny + kGhostRows)
  Index odd = 0;                // where the odd columns start within a row
  Topology topology = {};       // a periodic axis may have size 1 here

  template <class I>
  GRIDSOLVE_HD H* at(I x, Index y) const {
    return data + rows[y] + ((x & 1) * static_cast<I>(odd) + (x >> 1));
  }

  // For cursors that do not wrap x: repeats each end of a periodic row past the other.
  void wrap_row(Index y) const {
    if (!topology.x.periodic) return;
    *at(-1, y) = *at(topology.x.size - 1, y);
    *at(topology.x.size, y) = *at(0, y);
  }
};

template <class H>
struct OwnedPlane : Plane<H> {
  std::shared_ptr<void> storage;
};

struct PlaneSpec {
  static constexpr Index kZeroRow = -1;

  Topology topology;
  // The storage slot of each row, counted from 0, or kZeroRow for one that is never written. Empty: each held
  // row has its own.
  std::vector<Index> slots = {};
  // If positive, the contents matter only within one trip, between tasks whose lags differ by less than this.
  // An executor that pipelines rows may then keep just that many.
  Index lifetime = 0;
  // The rows that this process works on. Empty: all.
  Rows held = {};
};

// Where the rows of a plane lie in one zeroed allocation of `size` elements. Half rows start on cache lines
// and have a spare line before and after them.
struct PlaneStorage {
  explicit PlaneStorage(const PlaneSpec& spec);

  // `table` is `rows`, or a copy of it on a device.
  template <class H>
  Plane<H> view(H* data, const Index* table) const {
    return {data, table + kGhostRows, odd, topology};
  }

  Topology topology;
  Index odd, size;
  std::vector<Index> rows;
};

}  // namespace gridsolve::multigrid
