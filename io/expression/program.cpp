#include "io/expression/program.hpp"

#include <algorithm>

namespace gridsolve {
namespace {

constexpr Index kTilePoints = 4096, kTileRows = 32;

void perform(const Step& step, const Places& places, Rect tile, Operands in, Operand& out) {
  Extent shape{step.kind == Step::kX && !places.x ? tile.width() : 1,
               step.kind == Step::kY && !places.y ? tile.height() : 1};
  for (const Operand& operand : in) {
    shape = {greater(shape.nx, operand.shape.nx), greater(shape.ny, operand.shape.ny)};
  }
  out.shape = shape;
  if (std::ssize(out.values) < shape.count()) out.values.resize(shape.count());
  if (step.kind == Step::kCall) return step.function->apply(in, out);
  for (Index i = 0; i < shape.count(); ++i) {
    out.values[i] = step.kind == Step::kX   ? places.x.value_or(places.grid.x(tile.x0 + i))
                    : step.kind == Step::kY ? places.y.value_or(places.grid.y(tile.y0 + i))
                                            : step.number;
  }
}

const Operand& evaluate_tile(const Program& program, const Places& places, Rect tile) {
  static thread_local std::vector<Operand> stack;
  std::size_t depth = 0;
  for (const Step& step : program) {
    if (stack.size() <= depth) stack.resize(depth + 1);
    const std::size_t first = depth - step.operands;
    perform(step, places, tile, {stack.data() + first, stack.data() + depth}, stack[depth]);
    if (first != depth) std::swap(stack[first], stack[depth]);
    depth = first + 1;
  }
  return stack[0];
}

}  // namespace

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
