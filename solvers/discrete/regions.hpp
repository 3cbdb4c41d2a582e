// Which regions lie over each point.
#pragma once

#include <vector>

#include "solvers/discrete/run_map.hpp"
#include "solvers/problem.hpp"

namespace gridsolve {

enum class Role { kDomain, kHeld, kInactive };

// The regions, counted from 1, that have the last word on each property of a point. 0 is the background.
struct Cover {
  int last = 0, conductivity = 0, reaction = 0, source = 0;
  Role role = Role::kDomain;

  bool operator==(const Cover&) const = default;
};

struct RegionMap {
  RunMap labels;  // indices into `covers`
  std::vector<Cover> covers;
};

Role role_of(const Region& region);

// "region 'pipe'"
std::string title_of(const Region& region);

// Samples each region's `where` once. Refuses a region that selects nothing.
RegionMap map_regions(const Problem& problem);

}  // namespace gridsolve
