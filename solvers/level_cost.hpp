#pragma once

#include "solvers/topology.hpp"

namespace gridsolve {

// What all the trips over one level of multigrid came to.
struct LevelCost {
  Topology level;
  double flops = 0;
  double read = 0, written = 0;  // bytes
  double across_a_row = 0;       // the bytes that are read across a border between two rows, both ways
};

}  // namespace gridsolve
