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
  // Column x is number `column` of a strip whose rows have so many vectors.
  RimColumn(const Operator<T>& op, Index x, Index column, Index vectors, bool counted, bool fixed)
      : c_(shifted(op.rim, rim_column(op.topology.extent(), x))),
        x_(x),
        place_(column, vectors),
        inward_(x == 0 ? kLanes<T> : -kLanes<T>),
        counted_(counted),
        fixed_(fixed) {}

  // Before the stage runs on so many rows.
  HWY_INLINE void take(T* const* u, Index rows) {
    const Index place = place_.own, beside = place + inward_;
    if (fixed_) {
#pragma GCC unroll 4
      for (Index r = 0; r < rows; ++r) inner_[r] = u[r][place];
      return;
    }
    column_[0] = u[-1][place], column_[rows + 1] = u[rows][place];
#pragma GCC unroll 4
    for (Index r = 0; r < rows; ++r) column_[r + 1] = u[r][place], inner_[r] = u[r][beside];
  }

  // After it, when those scalar stores no longer hold up vector loads. The rows start at y, and do not wrap.
  HWY_INLINE void put_back(const Job<T>& job, Stage stage, Index y, T* const* out, Index rows,
                           Worker<T>& worker) {
    if (!fixed_) apply(job, stage, y, rows, worker);
    if (!stage.updates) return;
    const Index place = place_.own, echo = place_.echo;
#pragma GCC unroll 4
    for (Index r = 0; r < rows; ++r) out[r][place] = inner_[r];
    for (Index r = 0; r < rows && echo != place; ++r) out[r][echo] = inner_[r];
  }

 private:
  HWY_INLINE void apply(const Job<T>& job, Stage stage, Index y, Index rows, Worker<T>& worker) {
    const Tag<T> d;
    Stencil<Tag<T>, Form::kStored> stencil(job);
    if (!counted_) stage.check = Stage::kUnchecked;
    // No seam crosses these rows.
    const bool coloured = stage.colour != Stage::kEveryColour;
    const Coefficients<const T*> c = shifted(c_, y);
    // Nothing conducts outwards, so the inner neighbour stands in on that side too.
    const Star<const T*> star{column_ + 1, inner_, inner_, column_, column_ + 2};
    for (Index r = 0; r < rows; r += kLanes<T>) {
      const auto inside = hn::FirstN(d, lesser(rows - r, kLanes<T>));
      const auto chosen =
          coloured ? hn::And(inside, lanes_of_parity(d, stage.colour ^ (x_ + y + r))) : inside;
      hn::StoreU(stencil.apply(stage, job.norm, load_star(d, star, r), stencil.load(c, r), chosen, chosen), d,
                 inner_ + r);
    }
    stencil.flush(stage, job.norm, worker);
  }

  Coefficients<const T*> c_;
  Index x_;
  Place<T> place_;
  Index inward_;
  bool counted_;
  bool fixed_;                            // no point of it ever changes
  HWY_ALIGN T inner_[kTallestBand] = {};  // the inner neighbours, and then the new values
  T column_[kTallestBand + 2] = {};
};

}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
