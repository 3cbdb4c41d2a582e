// The connected parts of the domain, and those among them that nothing anchors.
#pragma once

#include <functional>

#include "solvers/discrete/medium.hpp"

namespace gridsolve {

// Numbers the parts from 1, in the order of their first points. Held and inactive points are 0, except that
// without holes all points count as one part: whatever a held region cuts off, it also anchors.
struct Parts {
  RunMap labels{0};
  Label count = 0;
};

Parts connected_parts(const Medium& medium);

// Keeps the parts that keep(label) accepts, and numbers them anew.
Parts select_parts(const Parts& parts, const std::function<bool(Label)>& keep);

}  // namespace gridsolve
