// The part of a slab that Gauss-Seidel is passing through. Row r of the slab is row base + r of the grid, and
// its point x lies on diagonal x + r. Even and odd diagonals are kept apart.
#if defined(GRIDSOLVE_SHEARED_SLAB_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRIDSOLVE_SHEARED_SLAB_INL
#undef GRIDSOLVE_SHEARED_SLAB_INL
#else
#define GRIDSOLVE_SHEARED_SLAB_INL
#endif

#include "solvers/cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {

// A view of the worker's scratch. Only a chunk of diagonals and the stages behind it are live, so each row
// slides on into the room that the next has left.
template <class T>
class ShearedSlab {
 public:
  // The first of `depth` stages takes rows [y0, y0 + rows). A chunk is whole cache lines of both parities.
  ShearedSlab(const Job<T>& job, Index y0, Index rows, Index depth, Index chunk, Worker<T>& worker)
      : base(y0 - depth),
        height(rows),
        stride((ceil_div(chunk / 2 + depth + 2, kLine<T>) | 1) * kLine<T>),
        job_(job),
        depth_(depth),
        chunk_(chunk),
        rows_(height + depth + 1) {
    const Index margin = round_up(depth + 2 * kLanes<T>, kLine<T>),
                slide = (job.op.topology.x.size + rows_ + chunk) / 2 + 2 * margin;
    const Index before = chunk + margin;
    staging_ = worker.room(before + 2 * (Fields<T>(job).count * rows_ + 2 * kRimPlanes) * stride + slide);
    rim_ = staging_ + before;
    planes_ = rim_ + 4 * kRimPlanes * stride;
  }

  HWY_INLINE T* at(int plane, Index diagonal, Index row) const {
    return planes_ + ((2 * plane + (diagonal & 1)) * rows_ + row) * stride + (diagonal >> 1);
  }

  // Of row 0.
  template <Form kForm>
  HWY_INLINE Coefficients<const T*> coefficients(Index s) const {
    if constexpr (kForm != Form::kStored) return {.rhs = job_.op.rhs != nullptr ? at(kRhs, s, 0) : nullptr};
    return {at(kEast, s - 1, 0), at(kEast, s, 0), at(kNorth, s - 1, -1),     at(kNorth, s, 0),
            at(kLeak, s, 0),     at(kRhs, s, 0),  at(kInverseDiagonal, s, 0)};
  }

  // Of a uniform problem's bottom (side 0) or top row.
  HWY_INLINE Coefficients<const T*> rim(Index side, Index s) const {
    const auto plane = [&](Index index) { return rim_at(side, index, s); };
    return {plane(0), plane(1), plane(2), plane(3), plane(4), plane(5), plane(6)};
  }

  // These take the chunk of diagonals from `first`.
  void locate(RowBatch& batch, Index first) const {
    batch.clear();
    for (Index row = 0; row < rows_; ++row)
      batch.add(base + row, first - row, first - row + chunk_, first - row);
  }

  HWY_NOINLINE void load(const RowBatch& batch, Index first) const {
    const Topology topology = job_.op.topology;
    const Fields<T> fields(job_);
    const Index begin = std::max({Index{0}, -1 - base, first - topology.x.size}),
                end = std::min({rows_, topology.y.size + 1 - base, first + chunk_ + 1});
    for (Index row = begin; row < end; ++row) {
      for (int plane = 0; plane < fields.count; ++plane) {
        split(gather(batch.row(row), fields.arrays[plane], staging_, chunk_), at(plane, first, row),
              at(plane, first + 1, row));
      }
    }
    for (const Index side : {0, 1}) {
      const Index y = side * (topology.y.size - 1), row = y - base, x = first - row;
      if (job_.op.stored() || row < begin || row >= end) continue;
      const Index x0 = greater(x, 0), x1 = lesser(x + chunk_, topology.x.size);
      const Segment part{x0 - x, x1 - x0, rim_index(topology, x0, y)};
      const Coefficients<const T*>& c = job_.op.rim;
      Index index = 0;
      for (const T* plane : {c.west, c.east, c.south, c.north, c.leak, c.rhs, c.inverse_diagonal}) {
        split(gather({&part, x0 < x1 ? 1U : 0U}, plane, staging_, chunk_), rim_at(side, index, first),
              rim_at(side, index, first + 1));
        ++index;
      }
    }
  }

  HWY_NOINLINE void store(RowBatch& batch, Index first) const {
    const Tag<T> d;
    for (Index row = 1; row + 1 < rows_; ++row) {
      batch.clear();
      batch.add(base + row, first - row, first - row + chunk_, first - row);
      if (batch.row(0).empty()) continue;
      const T *even = at(kU, first, row), *odd = at(kU, first + 1, row);
      for (Index i = 0, count = chunk_ / 2; i < count; i += kLanes<T>) {
        hn::StoreInterleaved2(hn::LoadU(d, even + i), hn::LoadU(d, odd + i), d, staging_ + 2 * i);
      }
      scatter(staging_, batch.row(0), job_.out, false);
    }
  }

  const Index base, height, stride;

 private:
  static constexpr Index kRimPlanes = 7;

  HWY_INLINE T* rim_at(Index side, Index plane, Index diagonal) const {
    return rim_ + (2 * (side * kRimPlanes + plane) + (diagonal & 1)) * stride + (diagonal >> 1);
  }

  HWY_INLINE void split(const T* from, T* even, T* odd) const {
    const Tag<T> d;
    for (Index i = 0, count = chunk_ / 2; i < count; i += kLanes<T>) {
      Vec<T> first, second;
      hn::LoadInterleaved2(d, from + 2 * i, first, second);
      hn::Store(first, d, even + i);
      hn::Store(second, d, odd + i);
    }
  }

  const Job<T>& job_;
  const Index depth_, chunk_, rows_;
  T *staging_, *rim_, *planes_;
};

}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
