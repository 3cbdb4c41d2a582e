// Runs muparser's bytecode on many points at once. muparser itself takes a point at a time, at about 20 ns
// each, which is more than a multigrid solve.
#pragma once

#include <muParserBytecode.h>

#include <vector>

#include "solvers/problem.hpp"

namespace gridsolve {

// One step in reverse Polish order.
struct Step {
  enum Kind { kNumber, kX, kY, kOperator, kChoice, kFunction };

  Kind kind;
  double number = 0;
  mu::SToken token = {};  // of an operator or a function
};

std::size_t operand_count(const Step& step);

using Program = std::vector<Step>;

// Fills a dense row-major array. Safe to call from many threads at once.
void evaluate(const Program& program, const Places& places, double* out);

}  // namespace gridsolve
