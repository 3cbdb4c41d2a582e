// The left or right rim of a uniform problem, inside a fused strip. The bulk formula runs over it too, so its
// old values are set aside, and its new ones worked out from them as vectors up the column.
#if defined(GRIDSOLVE_RIM_COLUMN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRIDSOLVE_RIM_COLUMN_INL
#undef GRIDSOLVE_RIM_COLUMN_INL
#else
#define GRIDSOLVE_RIM_COLUMN_INL
#endif

#include "solvers/cpu/simd/band_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {

template <class T>
class RimColumn {
 public:
  // Column x lies at `place` in the strip's rows. Bands overlap the rows of `read`, which may wrap.
  RimColumn(const Operator<T>& op, Index x, Index place, Rect read, Rect owned)
      : place_(place),
        first_(read.y0 - kTallestBand),
        rows_(read.height() + 2 * kTallestBand),
        planes_(kCount * rows_) {
    for (Index y = read.y0; y < read.y1; ++y) {
      const Index row = op.topology.y.wrap(y);
      const Coefficients<T> c = op.on_rim(x, row);
      T* to = &planes_[y - first_];
      for (const T value : {c.west, c.east, c.south, c.north, c.leak, c.rhs, c.inverse_diagonal,
                            T(op.topology.colour(x, row)), T(owned.contains(x, y))}) {
        *to = value;
        to += rows_;
      }
    }
  }

  // Before the stage.
  template <int kRows>
  HWY_INLINE void take(const Band<T>& band) {
    T* const* u = band.planes[kU];
    column_[0] = u[-1][place_], column_[kRows + 1] = u[kRows][place_];
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const T* point = u[r] + place_;
      west_[r] = point[-kLanes<T>], column_[r + 1] = *point, east_[r] = point[kLanes<T>];
    }
  }

  // After it, when those scalar stores no longer hold up vector loads. The band starts at row y.
  template <int kRows>
  HWY_INLINE void put_back(const Job<T>& job, const Stage& stage, Index y, T* const* rows, Index begin,
                           Index end, Worker<T>& worker) const {
    const auto plane = [&](int index) { return planes_.data() + index * rows_ + y - first_; };
    const Coefficients<const T*> c{plane(0), plane(1), plane(2), plane(3), plane(4), plane(5), plane(6)};
    const hn::CappedTag<T, kRows> d;
    Stencil<hn::CappedTag<T, kRows>, Form::kStored> stencil(job);
    T values[kRows];
    for (int r = 0; r < kRows; r += hn::MaxLanes(d)) {
      const auto chosen = stage.colour == Stage::kEveryColour
                              ? hn::FirstN(d, kRows)
                              : hn::LoadU(d, plane(kColour) + r) == hn::Set(d, T(stage.colour));
      const auto counted = hn::And(chosen, hn::LoadU(d, plane(kCounted) + r) != hn::Zero(d));
      const auto star = load_star(d, Star<const T*>{column_ + 1, west_, east_, column_, column_ + 2}, r);
      hn::StoreU(stencil.apply(stage, job.norm, star, stencil.load(c, r), chosen, counted), d, values + r);
    }
    stencil.flush(stage, job.norm, worker);
    if (!stage.updates) return;

    // Whole vectors are stored, as whole vectors are loaded next.
    const Tag<T> wide;
    const Index lane = place_ & (kLanes<T> - 1), vector = place_ - lane;
    const auto ours = hn::AndNot(hn::FirstN(wide, lane), hn::FirstN(wide, lane + 1));
    for (Index r = begin; r < end; ++r) {
      T* to = rows[r] + vector;
      hn::Store(hn::IfThenElse(ours, hn::Set(wide, values[r]), hn::Load(wide, to)), wide, to);
    }
  }

 private:
  static constexpr int kColour = 7, kCounted = 8, kCount = 9;

  Index place_, first_, rows_;
  std::vector<T> planes_;  // the seven coefficients, the colour, and whether the point adds to norms
  T column_[kTallestBand + 2] = {}, west_[kTallestBand] = {}, east_[kTallestBand] = {};
};

}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
