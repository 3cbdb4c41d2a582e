// The formulas of the steps that every cycle runs. `at` is a cursor (see PointCursor), whose value type V is
// a scalar or a SIMD vector. No include guard, for the same reason as stencil.inc, which must come first.

template <class V>
GRIDSOLVE_INLINE V larger(V a, V b) {
  return a > b ? a : b;
}

template <class V>
GRIDSOLVE_INLINE V magnitude(V a) {
  return larger(a, -a);
}

// rhs - A z
template <bool kDiagonals, class H, class At>
GRIDSOLVE_INLINE auto imbalance(const Links<H>& links, const Plane<H>& rhs, const Plane<H>& z, At& at) {
  using V = typename At::V;
  const V centre = at(z);
  const V sides = residual<V>(
      {centre, at(z, -1, 0), at(z, 1, 0), at(z, 0, -1), at(z, 0, 1)},
      {at.coefficient(links.east, -1, 0), at.coefficient(links.east), at.coefficient(links.north, 0, -1),
       at.coefficient(links.north), at.coefficient(links.leak), at(rhs), V{}});
  if constexpr (kDiagonals) {
    const V below = at.coefficient(links.rising, -1, -1) * (at(z, -1, -1) - centre) +
                    at.coefficient(links.falling, 0, -1) * (at(z, 1, -1) - centre);
    const V above = at.coefficient(links.falling, -1, 0) * (at(z, -1, 1) - centre) +
                    at.coefficient(links.rising) * (at(z, 1, 1) - centre);
    return sides + (below + above);
  } else {
    return sides;
  }
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Defect<H>& step, At& at) {
  using V = typename At::V;
  const Coefficients<V> c = at.equation();
  const V defect = c.inverse_diagonal > V{} ? residual(at.star(), c) * at.constant(step.scale) : V{};
  at.store(step.residual, defect);
  at.tally(kDefectSquares, defect * defect);
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Correct<H>& step, At& at) {
  using V = typename At::V;
  const V change = at(step.change), u = at.iterate() + at.constant(step.scale) * change;
  at.set_iterate(u);
  // Only free points change. An inactive one holds an arbitrary value, which must not widen the range.
  at.tally(kHighest, change != V{} ? u : at.constant(Totals::kNoPeak));
  at.tally(kMinusLowest, change != V{} ? -u : at.constant(Totals::kNoPeak));
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Clear<H>& step, At& at) {
  at.store(step.z, typename At::V{});
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Start<H>& step, At& at) {
  at.store(step.z, at.coefficient(step.inverse) * at(step.rhs));
}

template <class H, bool kDiagonals, class At>
GRIDSOLVE_INLINE void apply(const Relax<H, kDiagonals>& step, At& at) {
  const auto inverse = at.coefficient(step.links.inverse);
  at.store(step.z, at(step.z) + inverse * imbalance<kDiagonals>(step.links, step.rhs, step.z, at));
}

template <class H, bool kDiagonals, class At>
GRIDSOLVE_INLINE void apply(const Residual<H, kDiagonals>& step, At& at) {
  auto left = imbalance<kDiagonals>(step.links, step.rhs, step.z, at);
  if constexpr (!kDiagonals) left += at.constant(step.stretch - 1) * (left - at(step.rhs));
  at.store(step.residual, left);
  if constexpr (!kDiagonals) at.tally(kResidualSquares, left * left);
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Restrict<H>& step, At& at) {
  using V = typename At::V;
  const Weights<H>& w = step.weights;
  const Plane<H>& r = step.residual;
  const V west = at.coefficient(w.after, -1, 0), east = at.coefficient(w.before, 1, 0);
  const V south = at.coefficient(w.after, 0, -1), north = at.coefficient(w.before, 0, 1);
  V sum = at(r);
  if (step.coarse.topology.y.size == r.topology.y.size) {
    sum += west * at(r, -1, 0) + east * at(r, 1, 0);
  } else if (step.coarse.topology.x.size == r.topology.x.size) {
    sum += south * at(r, 0, -1) + north * at(r, 0, 1);
  } else {
    sum += (west * at(r, -1, 0) + east * at(r, 1, 0)) +
           (south * (at(r, 0, -1) + west * at(r, -1, -1) + east * at(r, 1, -1)) +
            north * (at(r, 0, 1) + west * at(r, -1, 1) + east * at(r, 1, 1)));
  }
  at.store_coarse(step.coarse, sum);
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Interpolate<H>& step, At& at) {
  using V = typename At::V;
  V value = at.coarse(step.coarse, 0, 0);
  if (step.dx + step.dy > 0) {
    value = at.coefficient(step.weights.before) * value +
            at.coefficient(step.weights.after) * at.coarse(step.coarse, step.dx, step.dy);
  } else {
    // The coarse point may live on through its neighbours where this one takes no part.
    value = at.coefficient(step.inverse) > V{} ? value : V{};
  }
  at.store(step.z, step.adds ? at(step.z) + value : value);
}

// Products with A are summed link by link, which cancels nothing.
template <class H, class At>
GRIDSOLVE_INLINE void apply(const Products<H>& step, At& at) {
  using V = typename At::V;
  const V east = at.coefficient(step.links.east), north = at.coefficient(step.links.north);
  const V leak = at.coefficient(step.links.leak), r = at(step.r), z = at(step.z), p = at(step.p);
  const V z_x = at(step.z, 1, 0) - z, z_y = at(step.z, 0, 1) - z;
  const V p_x = at(step.p, 1, 0) - p, p_y = at(step.p, 0, 1) - p;
  at.tally(kZR, z * r);
  at.tally(kPR, p * r);
  at.tally(kZAZ, east * z_x * z_x + north * z_y * z_y + leak * z * z);
  at.tally(kZAP, east * z_x * p_x + north * z_y * p_y + leak * z * p);
  at.tally(kPAP, east * p_x * p_x + north * p_y * p_y + leak * p * p);
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Combine<H>& step, At& at) {
  at.store(step.p, at.constant(step.of_z) * at(step.z) + at.constant(step.of_p) * at(step.p));
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Deduct<H>& step, At& at) {
  const auto left = imbalance<false>(step.links, step.r, step.p, at);
  at.store(step.r, left);
  at.tally(kDefectSquares, left * left);
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Measure<H>& step, At& at) {
  const auto size = magnitude(at(step.change));
  at.tally(kChangeSum, size);
  at.tally(kChangeSquares, size * size);
  at.tally(kExchangeChange, size * at.coefficient(step.leak));
  at.tally(kLargestChange, size);
}

#include "solvers/multigrid/setup_steps.inc"
