// One step of multigrid along one row.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/cpu/simd/multigrid_rows.cpp"
#include <hwy/foreach_target.h>

#include "solvers/cpu/simd/cursors-inl.hpp"
#include "solvers/cpu/simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {
namespace {

namespace formula {
#include "solvers/stencil.inc"
// The steps build on the stencil.
#include "solvers/multigrid/steps.inc"
}  // namespace formula

template <class T>
constexpr int kLanes = hwy::HWY_NAMESPACE::MaxLanes(hwy::HWY_NAMESPACE::ScalableTag<T>{});

// These take columns x, x + 2 and so on, before `end`. This one leaves out a gap of whole vectors.
template <class H, class Step>
HWY_NOINLINE void sweep_varying(Extent level, const Step& step, Index x, Index end, Index y, Index gap_x0,
                                Index gap_x1, Totals& totals) {
  constexpr int kCount = kLanes<H>;
  ColourCursor<H, kCount> at{{}, level, x, y};
  const Index count = (end - x + 1) / 2;
  for (const Index stop : {(gap_x0 - x) / 2, count}) {
    for (; at.step < stop; at.step += kCount) {
      at.last = count - at.step;
      at.ragged = at.last < kCount;
      formula::apply(step, at);
    }
    at.step = (gap_x1 - x) / 2;
  }
  at.template hand_over<Step::kTallied>(totals);
}

// Whole vectors only.
template <class H, class Step>
HWY_NOINLINE void sweep_steady(Extent level, const Step& step, Index x, Index end, Index y, Totals& totals,
                               Lookahead& lookahead) {
  constexpr int kCount = kLanes<H>;
  const Step own_step = step;
  DryCursor<H> dry{{level, x, y, totals}};
  formula::apply(step, dry);
  SteadyCursor<H, kCount> at{{{}, level, x, y}, nullptr};
  Lookahead::Lines lines = lookahead.current;
  for (const Index count = (end - x) / 2; at.step < count; at.step += kCount) {
    at.next = dry.found;
    formula::apply(own_step, at);
    lookahead.fetch_gently(lines);
  }
  lookahead.current = lines;
  at.template hand_over<Step::kTallied>(totals);
}

template <class H, class Step>
HWY_INLINE void sweep_colour(const Trip<H>& trip, const Step& step, Index x, Index end, Index y,
                             Totals& totals, Lookahead& lookahead) {
  constexpr Index kSpan = 2 * kLanes<H>, kWorthADryRun = 4;
  const Extent level = trip.level.extent();
  if constexpr (kLanes<H> == 1) {
    for (PointCursor<H> at{level, x, y, totals}; at.x < end; at.x += 2) formula::apply(step, at);
  } else {
    Index first = x, last = x;
    // Plain cycles are mostly in single precision.
    if constexpr (Step::kInCycle && std::is_same_v<H, float>) {
      const Rect steady = trip.steady;
      const Index begin = x + round_up(greater(steady.x0 - x, 1), kSpan),
                  vectors = (lesser(steady.x1, end) - begin) / kSpan;
      if (vectors >= kWorthADryRun && steady.y0 <= y && y < steady.y1) {
        first = begin, last = begin + vectors * kSpan;
        sweep_steady<H>(level, step, first, last, y, totals, lookahead);
      }
    }
    sweep_varying<H>(level, step, x, end, y, first, last, totals);
  }
}

// All of a block's row but its two ends.
template <class H, int kCount, bool kStored, class Step, class T>
HWY_NOINLINE void sweep_block(const Step& step, const FineGrid<T>& grid, const BlockRow& block, Index y,
                              Totals& totals, Lookahead& lookahead) {
  Lookahead::Lines lines = lookahead.current;
  const Operator<T> op = grid.op;
  const Step own_step = step;
  BlockCursor<H, T, kCount, kStored> at{{}, op, grid.u, block.x0, y, block.own, block.south, block.north};
  for (const Index end = block.count - 1; at.step < end;) {
    at.first = at.step == 0 ? 1 : 0;
    at.last = end - at.step;
    at.ragged = at.step == 0 || at.last < kCount;
    formula::apply(own_step, at);
    at.ragged = false;
    // Such a step is alone in its trip, and must fetch for two arrays.
    for (int i = 0; i < 4 && !Step::kInCycle; ++i) lookahead.fetch_gently(lines);
    for (at.step += kCount; Step::kInCycle && at.step + kCount <= end; at.step += kCount) {
      formula::apply(own_step, at);
      lookahead.fetch_gently(lines);
    }
  }
  lookahead.current = lines;
  at.template hand_over<Step::kTallied>(totals);
}

template <class H, class Step, class T>
HWY_NOINLINE void sweep_layout(const Trip<H>& trip, const Step& step, Rect area, const FineGrid<T>& grid,
                               Index y, Totals& totals, Lookahead& lookahead) {
  constexpr int kCount = std::min(kLanes<H>, kLanes<T>);
  const Addressing& addressing = *grid.addressing;
  const Index row = grid.op.topology.y.wrap(trip.system_row(y));
  y = trip.level.y.wrap(y);
  const Index width = addressing.tiling.block.nx;
  for (Index column = area.x0 / width; column * width < area.x1; ++column) {
    const BlockRow block(addressing, column, row, area);
    Index stride = 1;
    if constexpr (kCount > 1) {
      // Vectors read a little past the row's ends, which must still be inside the fields.
      const bool inside =
          block.own > 0 &&
          std::max({block.own, block.south, block.north}) + block.count + kCount <= addressing.size;
      if (inside && block.count > 2 && !grid.op.topology.y.on_rim(row)) {
        (grid.op.stored() ? sweep_block<H, kCount, true, Step, T>
                          : sweep_block<H, kCount, false, Step, T>)(step, grid, block, y, totals, lookahead);
        stride = block.count - 1;
      }
    }
    LayoutCursor<H, T, const BlockRow&> at{
        {trip.level.extent(), block.x0, y, totals}, grid.op, grid.u, block, row};
    for (; at.x < block.x0 + block.count; at.x += stride) formula::apply(step, at);
  }
}

template <class H>
void run_row(const Trip<H>& trip, const Task<H>& task, const AnyFineGrid& grid, Index y, Totals& totals,
             Lookahead& lookahead) {
  const Index row = trip.level.y.wrap(y);
  const auto sweep = [&]<class Step>(const Step& step) {
    if constexpr (Step::kOnLayout) {
      std::visit([&](const auto& fine) { sweep_layout(trip, step, task.area, fine, y, totals, lookahead); },
                 grid);
    } else {
      for (Index x = task.area.x0; x < lesser(task.area.x0 + 2, task.area.x1); ++x) {
        if (includes(task.points, x, row)) sweep_colour(trip, step, x, task.area.x1, row, totals, lookahead);
      }
    }
    if (!trip.level.x.periodic) return;
    for (const Plane<H>& plane : step.outputs()) {
      plane.wrap_row(plane.topology.y.size < trip.level.y.size ? row / 2 : row);
    }
  };
  std::visit(sweep, task.step);
  GRIDSOLVE_LEAVE_SIMD();
}

auto row_kernels() { return std::tuple{&run_row<float>, &run_row<double>}; }

}  // namespace
}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridsolve::cpu {

HWY_EXPORT(row_kernels);

template <class H>
RowKernel<H> row_kernel(std::int64_t simd_target) {
  return for_precision<H>(GRIDSOLVE_DISPATCH(row_kernels, simd_target)());
}

template RowKernel<float> row_kernel(std::int64_t);
template RowKernel<double> row_kernel(std::int64_t);

}  // namespace gridsolve::cpu
#endif
