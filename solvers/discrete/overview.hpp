// What has to be known of a problem as a whole before any of it is assembled.
#pragma once

#include "solvers/discrete/parts.hpp"

namespace gridsolve {

struct Overview {
  // The parts that nothing anchors. Their answer is fixed only up to a constant.
  Parts floating;
  // By floating part: its net supply over its size in cells. Taking this from each cell leaves a solvable
  // system.
  Spool<double> excess{1};
  double worst_imbalance = 0;  // the largest net supply of a floating part, over its gross supply
  bool singular = false;       // some floating part has more than one point
  Index free_points = 0;
  bool path_along_x = false, path_along_y = false;  // some part touches both of those edges
};

// Refuses a floating part whose sources do not balance, and an edge segment that selects nothing.
Overview overview_of(const Medium& medium);

}  // namespace gridsolve
