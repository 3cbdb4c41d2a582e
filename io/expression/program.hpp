// Runs a parsed formula on many points at once. muparser takes a point at a time, at about 20 ns
// each, which is more than a multigrid solve.
#pragma once

#include <vector>

#include "io/expression/functions.hpp"
#include "solvers/problem.hpp"

namespace gridsolve {

// One step in reverse Polish order.
struct Step {
  enum Kind { kNumber, kX, kY, kCall };

  Kind kind;
  double number = 0;
  const Function* function = nullptr;
  std::size_t operands = 0;
};

using Program = std::vector<Step>;

// Fills a dense row-major array. Safe to call from many threads at once.
void evaluate(const Program& program, const Places& places, double* out);

}  // namespace gridsolve
