#include "solvers/multigrid/plane.hpp"

#include <algorithm>

#include "layouts/layout.hpp"

namespace gridsolve::multigrid {

// An odd number of lines a half row keeps the rows of a stencil in different cache sets.
PlaneStorage::PlaneStorage(const PlaneSpec& spec)
    : topology(spec.topology), odd(((ceil_div(topology.x.size, 2 * kLineElements) + 1) | 1) * kLineElements) {
  const Axis axis = topology.y;
  std::vector<Index> slots = spec.slots;
  if (slots.empty()) {
    const Rows held = spec.held.count() > 0 && spec.held.count() < axis.size ? spec.held : Rows{0, axis.size};
    slots.assign(axis.size, PlaneSpec::kZeroRow);
    for (Index y = held.first; y < held.last; ++y) {
      if (axis.has(y)) slots[axis.wrap(y)] = y - held.first;
    }
  }
  const auto start = [&](Index slot) { return kLineElements + (slot - PlaneSpec::kZeroRow) * 2 * odd; };
  for (Index y = -kGhostRows; y < axis.size + kGhostRows; ++y) {
    rows.push_back(start(axis.has(y) ? slots[axis.wrap(y)] : PlaneSpec::kZeroRow));
  }
  size = start(*std::max_element(slots.begin(), slots.end()) + 1) + kLineElements;
}

}  // namespace gridsolve::multigrid
