// Gauss-Seidel in the serial loop's order. The points of an anti-diagonal do not depend on one another, and
// the next sweep may follow two diagonals behind. So the lanes of a vector are successive stages, at every
// second point of one row. Each stage also runs one row lower than the last, which frees a slab from the one
// above.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/cpu/simd/wavefront.cpp"
#include <hwy/foreach_target.h>

#include "solvers/cpu/simd/sheared_slab-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {
namespace {

// The stages that share a vector, on their way along a slab. The last lane has the first of them.
template <class T, Form kForm>
class Front {
 public:
  using D = Tag<T>;
  using V = hn::Vec<D>;
  static constexpr Index kCount = hn::MaxLanes(D{});

  // `lag` stages come before them.
  HWY_INLINE Front(const Job<T>& job, const ShearedSlab<T>& slab, std::span<const Stage> stages, Index lag,
                   Worker<T>& worker)
      : job_(job),
        slab_(slab),
        stages_(stages.subspan(lag, lesser(kCount, std::ssize(stages) - lag))),
        worker_(worker),
        lowest_(std::ssize(stages) - lag - (kCount - 1)),
        behind_(2 * (lag + kCount - 1)) {
    T updating[kCount] = {};
    for (Index k = 0; k < std::ssize(stages_); ++k) {
      updating[kCount - 1 - k] = stages_[k].updates;
      checked_ |= stages_[k].check != Stage::kUnchecked;
    }
    updating_ = hn::LoadU(d, updating);
    plain_ = !checked_ && std::ssize(stages_) == kCount;
  }

  // Takes the first stage of the pass through diagonals [begin, end), and these as far as they may follow.
  HWY_INLINE void advance(Index begin, Index end) {
    const auto [x, y] = job_.op.topology;
    const Index inset = kForm == Form::kStored ? 0 : 1;
    const Rect inner{inset, inset - slab_.base, x.size - inset, y.size - inset - slab_.base};
    Stencil<D, kForm> bulk(job_);
    Stencil<D, Form::kStored> rim(job_);
    // Away from the sides, every diagonal is alike.
    const bool at_side =
        begin - behind_ < lowest_ + slab_.height + 1 || end - behind_ + 2 * kCount >= x.size + lowest_;
    Reach reach = reach_of(begin - behind_, inner);
    for (Index s = begin - behind_; s < end - behind_; ++s) {
      if (at_side) reach = reach_of(s, inner);
      const auto coefficients = [&bulk, planes = slab_.template coefficients<kForm>(s)](Index i)
                                    GRIDSOLVE_INLINED { return bulk.load_any(planes, i); };
      const Index whole_begin = plain_ ? lesser(reach.whole_begin, reach.end) : reach.end,
                  whole_end = greater(reach.whole_end, whole_begin);
      sweep_some(bulk, coefficients, s, reach, reach.begin, whole_begin);
      sweep_all(bulk, coefficients, s, whole_begin, whole_end);
      sweep_some(bulk, coefficients, s, reach, whole_end, reach.end);

      for (Index side = 0; side < 2 * inset && side < y.size; ++side) {
        const Index row = side * (y.size - 1) - slab_.base;
        if (row < lowest_ || row >= lowest_ + kCount + slab_.height) continue;
        const Reach along = reach_of(s, {0, row, x.size, row + 1});
        sweep_some(
            rim, [&](Index /*i*/) GRIDSOLVE_INLINED { return rim.load(slab_.rim(side, s), 0); }, s, along,
            along.begin, along.end);
      }
      for (Index side = 0; at_side && side < 2 * inset && side < x.size; ++side)
        sweep_rim_column(s, side * (x.size - 1), inner);
    }
    if (!checked_) return;
    T totals[kCount];
    hn::StoreU(totals_, d, totals);
    for (Index k = 0; k < std::ssize(stages_); ++k) {
      if (stages_[k].check != Stage::kUnchecked) worker_.tally(job_.norm, stages_[k], totals[kCount - 1 - k]);
    }
  }

 private:
  // The rows in which each lane has a point of an area; those in which any has; and those in which all have.
  struct Reach {
    V first, last;
    Index begin, end, whole_begin, whole_end;
  };

  // Lane 0 is on diagonal s. The area's rows are the slab's.
  HWY_INLINE Reach reach_of(Index s, Rect area) const {
    const Index far = slab_.height + lowest_ + 2 * kCount;
    const auto near = [&](Index row) { return std::clamp(row, -2 * kCount - 2, far); };
    const Index right = near(s - area.x1 + 1), left = near(s - area.x0 + 1), bottom = near(area.y0),
                top = near(area.y1);
    const auto first = [&](Index lane) { return std::max({lowest_ + lane, right + 2 * lane, bottom}); };
    const auto last = [&](Index lane) {
      return std::min({lowest_ + slab_.height + lane, left + 2 * lane, top});
    };
    const V lane = hn::ConvertTo(d, lane_numbers(d, 0));
    const auto all = [&](Index row) HWY_ATTR { return hn::Set(d, static_cast<T>(row)); };
    return {hn::Max(hn::Max(all(lowest_) + lane, all(right) + lane + lane), all(bottom)),
            hn::Min(hn::Min(all(lowest_ + slab_.height) + lane, all(left) + lane + lane), all(top)),
            first(kCount - std::ssize(stages_)),
            last(kCount - 1),
            first(kCount - 1),
            last(0)};
  }

  // Stores next(star, offset) in rows [begin, end). Each row's west and east are the next row's south and the
  // last one's north.
  HWY_INLINE void sweep(Index s, Index begin, Index end, auto next) const {
    if (begin >= end) return;
    const Index stride = slab_.stride;
    T* const centre = slab_.at(kU, s, 0);
    const T *before = slab_.at(kU, s - 1, 0), *after = before + 1;
    V south = hn::LoadU(d, before + (begin - 1) * stride), east = hn::LoadU(d, after + begin * stride);
    for (Index i = begin * stride; i < end * stride; i += stride) {
      const Star<V> u{hn::LoadU(d, centre + i), hn::LoadU(d, before + i), east, south,
                      hn::LoadU(d, after + i + stride)};
      hn::StoreU(next(u, i), d, centre + i);
      south = u.west, east = u.north;
    }
  }

  HWY_INLINE void sweep_all(const auto& stencil, auto coefficients, Index s, Index begin, Index end) const {
    sweep(s, begin, end,
          [&](const Star<V>& u, Index i) GRIDSOLVE_INLINED { return stencil.relaxed(u, coefficients(i)); });
  }

  HWY_INLINE void sweep_some(const auto& stencil, auto coefficients, Index s, const Reach& reach, Index begin,
                             Index end) {
    V row = hn::Set(d, static_cast<T>(begin));
    const Norm norm = job_.norm;
    sweep(s, begin, end, [&](const Star<V>& u, Index i) GRIDSOLVE_INLINED {
      const auto inside = hn::And(reach.first <= row, row < reach.last);
      row = row + hn::Set(d, 1);
      const auto c = coefficients(i);
      const V next =
          hn::IfThenElse(hn::And(inside, updating_ != hn::Zero(d)), stencil.relaxed(u, c), u.centre);
      if (checked_)
        totals_ = stencil.join(norm, totals_, hn::IfThenElseZero(inside, stencil.terms(norm, u, c, next)));
      return next;
    });
  }

  // Each stage has at most one point in column x.
  HWY_INLINE void sweep_rim_column(Index s, Index x, Rect inner) const {
    if (s - x + 2 * kCount < lowest_ || s - x >= lowest_ + slab_.height) return;
    for (Index lane = kCount - std::ssize(stages_); lane < kCount; ++lane) {
      const Index diagonal = s + 2 * lane, row = diagonal - x;
      if (row < greater(lowest_ + lane, inner.y0) || row >= lesser(lowest_ + lane + slab_.height, inner.y1))
        continue;
      T* const centre = slab_.at(kU, diagonal, row);
      const T* west = slab_.at(kU, diagonal - 1, row);
      *centre = apply_at_point<Form::kStored>(
          job_, stages_[kCount - 1 - lane],
          {*centre, west[0], west[1], west[-slab_.stride], west[slab_.stride + 1]},
          job_.op.on_rim(x, slab_.base + row), worker_);
    }
  }

  static constexpr D d{};
  const Job<T>& job_;
  const ShearedSlab<T> slab_;
  const std::span<const Stage> stages_;
  Worker<T>& worker_;
  const Index lowest_, behind_;  // of lane 0: its first row, and its distance from the pass's first stage
  V updating_, totals_ = hn::Zero(d);
  bool checked_ = false, plain_;
};

template <Form kForm, class T>
HWY_NOINLINE void advance(const Job<T>& job, const ShearedSlab<T>& slab, std::span<const Stage> stages,
                          Index begin, Index end, Index prefetches, Worker<T>& worker) {
  // Sums in single precision must stay short.
  constexpr Index kDiagonals = 16, kCount = kLanes<T>;
  const Index share = ceil_div(prefetches * kDiagonals, (end - begin) * ceil_div(std::ssize(stages), kCount));
  for (Index lag = 0; lag < std::ssize(stages); lag += kCount) {
    for (Index first = begin; first < end; first += kDiagonals) {
      worker.lookahead.fetch_now(share);
      Front<T, kForm>(job, slab, stages, lag, worker).advance(first, first + kDiagonals);
    }
  }
}

template <class T>
void wavefront(const Job<T>& job, Slab& slab, Index chunk, Worker<T>& worker) {
  const Index nx = job.op.topology.x.size, depth = std::ssize(job.stages), lag = 2 * depth;
  const ShearedSlab<T> sheared(job, slab.y0, slab.height, depth, chunk, worker);
  RowBatch incoming(job.addressing, job.op.topology), outgoing = incoming;
  sheared.locate(incoming, 0);
  for (Index first = 0; first - lag < nx + slab.height + depth; first += chunk) {
    slab.wait_for_the_one_below(first + chunk);
    sheared.load(incoming, first);
    sheared.locate(incoming, first + chunk);
    const Index lines = worker.lookahead.aim(incoming.segments(), Fields<T>(job).all());
    with_form(job.form, [&](auto form) HWY_ATTR {
      advance<form()>(job, sheared, job.stages, first - 1, first - 1 + chunk, lines, worker);
    });
    sheared.store(outgoing, first - lag);
    slab.publish(first + chunk - lag - slab.height);  // in the diagonals of the slab above
  }
  GRIDSOLVE_LEAVE_SIMD();
}

auto wavefront_kernels() { return std::tuple{&wavefront<float>, &wavefront<double>}; }

}  // namespace
}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridsolve::cpu {

HWY_EXPORT(wavefront_kernels);

template <class T>
void run_wavefront(const Job<T>& job, Slab& slab, Index chunk, Worker<T>& worker) {
  for_precision<T>(GRIDSOLVE_DISPATCH(wavefront_kernels, job.simd_target)())(job, slab, chunk, worker);
}

template void run_wavefront(const Job<float>&, Slab&, Index, Worker<float>&);
template void run_wavefront(const Job<double>&, Slab&, Index, Worker<double>&);

}  // namespace gridsolve::cpu
#endif
