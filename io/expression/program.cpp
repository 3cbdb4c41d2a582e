#include "io/expression/program.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

namespace gridsolve {
namespace {

constexpr Index kTilePoints = 4096, kTileRows = 32;

// A value over a tile. Along an axis that it does not depend on it has one entry, so sin(x) * sin(y) costs a
// sine for each row and column, and only a product for each point.
struct Operand {
  Extent shape;
  std::vector<double> values;

  void reshape(Extent extent) {
    shape = extent;
    if (std::ssize(values) < shape.count()) values.resize(shape.count());
  }
  const double* row(Index j) const { return values.data() + (shape.ny > 1 ? j * shape.nx : 0); }
  double at(Index i, Index j) const { return row(j)[shape.nx > 1 ? i : 0]; }
};

using Operands = std::span<const Operand>;

template <class Operation>
void apply(Operands in, Operand& out, Operation operation) {
  const Index nx = out.shape.nx;
  for (Index j = 0; j < out.shape.ny; ++j) {
    const double *a = in[0].row(j), *b = in[1].row(j);
    double* result = out.values.data() + j * nx;
    if (in[0].shape.nx == 1) {
      std::transform(b, b + nx, result, [&, left = *a](double right) { return operation(left, right); });
    } else if (in[1].shape.nx == 1) {
      std::transform(a, a + nx, result, [&, right = *b](double left) { return operation(left, right); });
    } else {
      std::transform(a, a + nx, b, result, operation);
    }
  }
}

template <class Test>
void apply_test(Operands in, Operand& out, Test test) {
  apply(in, out, [&](double a, double b) { return test(a, b) ? 1.0 : 0.0; });
}

void apply_operator(mu::ECmdCode code, Operands in, Operand& out) {
  switch (code) {  // clang-format off
    case mu::cmADD: return apply(in, out, std::plus{});
    case mu::cmSUB: return apply(in, out, std::minus{});
    case mu::cmMUL: return apply(in, out, std::multiplies{});
    case mu::cmDIV: return apply(in, out, std::divides{});
    case mu::cmLT: return apply_test(in, out, std::less{});
    case mu::cmLE: return apply_test(in, out, std::less_equal{});
    case mu::cmGT: return apply_test(in, out, std::greater{});
    case mu::cmGE: return apply_test(in, out, std::greater_equal{});
    case mu::cmEQ: return apply_test(in, out, std::equal_to{});
    case mu::cmNEQ: return apply_test(in, out, std::not_equal_to{});
    case mu::cmLAND: return apply_test(in, out, [](double a, double b) { return (a != 0) & (b != 0); });
    case mu::cmLOR: return apply_test(in, out, [](double a, double b) { return (a != 0) | (b != 0); });
    default: return apply(in, out, [](double a, double b) { return b == 2 ? a * a : std::pow(a, b); });
  }  // clang-format on
}

template <class Value>
void fill(Operand& out, Value value) {
  double* result = out.values.data();
  for (Index j = 0; j < out.shape.ny; ++j) {
    for (Index i = 0; i < out.shape.nx; ++i) *result++ = value(i, j);
  }
}

void apply_function(const mu::SToken& token, Operands in, Operand& out) {
  const mu::generic_callable_type& function = token.Fun.cb;
  if (token.Fun.argc == 0) return fill(out, [&](Index, Index) { return function.call_fun<0>(); });
  if (token.Fun.argc == 1) {
    return fill(out, [&](Index i, Index j) { return function.call_fun<1>(in[0].at(i, j)); });
  }
  if (token.Fun.argc == 2) {
    return fill(out, [&](Index i, Index j) { return function.call_fun<2>(in[0].at(i, j), in[1].at(i, j)); });
  }
  std::vector<double> arguments(in.size());
  fill(out, [&](Index i, Index j) {
    std::ranges::transform(in, arguments.begin(), [&](const Operand& operand) { return operand.at(i, j); });
    return function.call_multfun(arguments.data(), static_cast<int>(arguments.size()));
  });
}

void perform(const Step& step, const Places& places, Rect tile, Operands in, Operand& out) {
  Extent shape{step.kind == Step::kX && !places.x ? tile.width() : 1,
               step.kind == Step::kY && !places.y ? tile.height() : 1};
  for (const Operand& operand : in) {
    shape = {greater(shape.nx, operand.shape.nx), greater(shape.ny, operand.shape.ny)};
  }
  out.reshape(shape);
  switch (step.kind) {
    case Step::kNumber:
      return fill(out, [&](Index, Index) { return step.number; });
    case Step::kX:
      return fill(out, [&](Index i, Index) { return places.x ? *places.x : places.grid.x(tile.x0 + i); });
    case Step::kY:
      return fill(out, [&](Index, Index j) { return places.y ? *places.y : places.grid.y(tile.y0 + j); });
    case Step::kOperator:
      return apply_operator(step.token.Cmd, in, out);
    case Step::kChoice:
      return fill(out, [&](Index i, Index j) { return in[in[0].at(i, j) != 0 ? 1 : 2].at(i, j); });
    case Step::kFunction:
      return apply_function(step.token, in, out);
  }
}

const Operand& evaluate_tile(const Program& program, const Places& places, Rect tile) {
  static thread_local std::vector<Operand> stack;
  std::size_t depth = 0;
  for (const Step& step : program) {
    if (stack.size() <= depth) stack.resize(depth + 1);
    const std::size_t first = depth - operand_count(step);
    perform(step, places, tile, {stack.data() + first, stack.data() + depth}, stack[depth]);
    if (first != depth) std::swap(stack[first], stack[depth]);
    depth = first + 1;
  }
  return stack[0];
}

}  // namespace

std::size_t operand_count(const Step& step) {
  if (step.kind == Step::kFunction) return std::abs(step.token.Fun.argc);
  return step.kind == Step::kChoice ? 3 : step.kind == Step::kOperator ? 2 : 0;
}

void evaluate(const Program& program, const Places& places, double* out) {
  const Rect area = places.area;
  if (area.empty()) return;
  const Index rows = lesser(area.height(), greater(kTileRows, kTilePoints / area.width()));
  const Index columns = kTilePoints / rows;
  for (Index y0 = area.y0; y0 < area.y1; y0 += rows) {
    for (Index x0 = area.x0; x0 < area.x1; x0 += columns) {
      const Rect tile = intersect({x0, y0, x0 + columns, y0 + rows}, area);
      const Operand& result = evaluate_tile(program, places, tile);
      for (Index j = 0; j < tile.height(); ++j) {
        double* row = out + area.offset(x0, y0 + j);
        if (result.shape.nx > 1) {
          std::copy_n(result.row(j), tile.width(), row);
        } else {
          std::fill_n(row, tile.width(), *result.row(j));
        }
      }
    }
  }
}

}  // namespace gridsolve
