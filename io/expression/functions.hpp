// The operators and functions of expressions, each applied to a tile of points at once.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "layouts/geometry.hpp"

namespace gridsolve {

// A value over a tile. Along an axis that it does not depend on it has one entry, so sin(x) * sin(y) costs a
// sine for each row and column, and only a product for each point.
struct Operand {
  Extent shape;
  std::vector<double> values;

  const double* row(Index j) const { return values.data() + (shape.ny > 1 ? j * shape.nx : 0); }
};

using Operands = std::span<const Operand>;

struct Function {
  static constexpr int kAnyNumber = -1;

  const char* name;
  int arguments;
  void (*apply)(Operands in, Operand& out);  // `out` has the shape that covers all of `in`
};

// Those that are called by name.
std::span<const Function> named_functions();

// A binary operator by its sign, "negate" or "?:".
const Function& operator_function(std::string_view name);

}  // namespace gridsolve
