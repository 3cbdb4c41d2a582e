// The connected parts of the domain, and those among them that nothing anchors.
#pragma once

#include <vector>

#include "solvers/discrete/medium.hpp"

namespace gridsolve {

// Numbers the parts from 1, in the order of their first points. Held and inactive points are 0, except that
// without holes all points count as one part: whatever a held region cuts off, it also anchors.
struct Parts {
  RunMap labels;
  Label count = 0;
};

Parts connected_parts(const Medium& medium);

// Keeps the parts for which `kept`, indexed by label, is set, and numbers them anew.
Parts select_parts(Parts parts, const std::vector<bool>& kept);

}  // namespace gridsolve
