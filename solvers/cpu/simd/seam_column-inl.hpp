// The last column of an odd ring, inside a fused strip of red-black sweeps. The strip holds it twice, so that
// colours alternate across it. Colours 0 and 1 then run over one copy in each row, and the other restores it.
#if defined(GRIDSOLVE_SEAM_COLUMN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRIDSOLVE_SEAM_COLUMN_INL
#undef GRIDSOLVE_SEAM_COLUMN_INL
#else
#define GRIDSOLVE_SEAM_COLUMN_INL
#endif

#include "solvers/cpu/simd/band_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {

template <class T>
class SeamColumn {
 public:
  // Its first copy is number `column` of a strip whose rows have so many vectors.
  SeamColumn(Index column, Index vectors, bool counted)
      : west_(column, vectors), east_(column + 1, vectors), counted_(counted) {}

  // After colour 0 or 1 on so many rows, from row y of the grid.
  HWY_INLINE void restore(T* const* u, int colour, Index y, Index rows) const {
    const Place<T> west = west_, east = east_;
    const Index first = (colour ^ y) & 1;
    for (Index r = first; r < rows; r += 2) west.set(u[r], u[r][east.own]);
    for (Index r = 1 - first; r < rows; r += 2) east.set(u[r], u[r][west.own]);
  }

  // One of the seam's own colours, or a residual, from row `first` of the band, which is row y of the grid.
  HWY_INLINE void apply(const Job<T>& job, Stage stage, const Band<T>& band, Index first, Index y, Index rows,
                        Worker<T>& worker) const {
    if (!counted_) stage.check = Stage::kUnchecked;
    const Topology topology = job.op.topology;
    const bool on_rim = !job.op.stored() && topology.y.on_rim(y);
    const Index skipped = stage.updates ? (stage.colour ^ y) & 1 : 0;
    with_form(on_rim ? Form::kStored : job.form, [&](auto form) HWY_ATTR {
      const hn::CappedTag<T, 1> d;
      const Place<T> west = west_, east = east_;
      Stencil<hn::CappedTag<T, 1>, form()> stencil(job);
      for (Index r = first + skipped; r < first + rows; r += stage.updates ? 2 : 1) {
        Star<const T*> u = band.star(r);
        u.east += east.own - west.own;
        const auto c = on_rim ? stencil.load(job.op.rim, rim_index(topology, topology.x.size - 1, y))
                              : stencil.load(band.coefficients(form(), r), west.own);
        const auto lane = hn::FirstN(d, 1);
        const T next = hn::GetLane(stencil.apply(stage, job.norm, load_star(d, u, west.own), c, lane, lane));
        west.set(band.planes[kU][r], next);
        east.set(band.planes[kU][r], next);
      }
      stencil.flush(stage, job.norm, worker);
    });
  }

 private:
  Place<T> west_, east_;
  bool counted_;
};

}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
