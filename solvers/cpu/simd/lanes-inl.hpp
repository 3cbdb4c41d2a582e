// What the kernels share, once for each SIMD target: moving data among lanes, and applying the stencil to
// them.
#if defined(GRIDSOLVE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRIDSOLVE_LANES_INL
#undef GRIDSOLVE_LANES_INL
#else
#define GRIDSOLVE_LANES_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "solvers/cpu/kernels.hpp"
#include "solvers/cpu/row_batch.hpp"
#include "solvers/cpu/simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

namespace formula {
#include "solvers/stencil.inc"
}  // namespace formula

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
inline constexpr Index kLanes = hn::MaxLanes(Tag<T>{});
template <class T>
inline constexpr Index kLine = 64 / sizeof(T);

// Lane l holds first + l, modulo the number of lanes. Highway's Iota would build it afresh at each call.
template <class D>
HWY_INLINE auto lane_numbers(D /*d*/, Index first) {
  using Number = hwy::MakeSigned<hn::TFromD<D>>;
  constexpr Index kCount = hn::MaxLanes(D{});
  static constexpr auto kNumbers = [] {
    std::array<Number, 2 * kCount> numbers{};
    for (Index i = 0; i < 2 * kCount; ++i) numbers[i] = i % kCount;
    return numbers;
  }();
  return hn::LoadU(hn::RebindToSigned<D>{}, &kNumbers[first & (kCount - 1)]);
}

// The lanes whose number has the parity of `number`.
template <class D>
HWY_INLINE hn::Mask<D> lanes_of_parity(D d, Index number) {
  if constexpr (hn::MaxLanes(D{}) == 1) {
    return hn::FirstN(d, ~number & 1);
  } else {
    return hn::RebindMask(d, hn::TestBit(lane_numbers(d, ~number & 1), hn::Set(hn::RebindToSigned<D>{}, 1)));
  }
}

// Lane l takes the value of lane l + by, around the vector.
template <class T>
HWY_INLINE Vec<T> rotate(Vec<T> v, [[maybe_unused]] int by) {
  if constexpr (kLanes<T> == 1) {
    return v;
  } else {
    return hn::TableLookupLanes(v, hn::IndicesFromVec(Tag<T>{}, lane_numbers(Tag<T>{}, by)));
  }
}

// These move each value to the next lane or the last, and fill the lane that this leaves. D has all lanes, or
// one.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> slide_up(D d, [[maybe_unused]] hn::Vec<D> v, T first) {
  if constexpr (hn::MaxLanes(D{}) == 1) {
    return hn::Set(d, first);
  } else {
    return hn::IfThenElse(hn::FirstN(d, 1), hn::Set(d, first), rotate<T>(v, -1));
  }
}

template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> slide_down(D d, [[maybe_unused]] hn::Vec<D> v, T last) {
  if constexpr (hn::MaxLanes(D{}) == 1) {
    return hn::Set(d, last);
  } else {
    return hn::IfThenElse(hn::FirstN(d, kLanes<T> - 1), rotate<T>(v, 1), hn::Set(d, last));
  }
}

// Moves a square of values, turning the vectors at from(i) into lane i of those at to(0), to(1) and so on.
template <class T, class From, class To>
HWY_INLINE void transpose(From from, To to) {
  constexpr int kSide = kLanes<T>;
  const Tag<T> d;
  Vec<T> v[kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) v[i] = hn::LoadU(d, from(i));
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (int round = 1; round < kSide; round *= 2) {
    Vec<T> next[kSide];
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      next[i] = hn::ConcatEven(d, v[2 * i + 1], v[2 * i]);
      next[i + kSide / 2] = hn::ConcatOdd(d, v[2 * i + 1], v[2 * i]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) v[i] = next[i];
  }
#endif
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) hn::StoreU(v[i], d, to(i));
}

template <class T>
HWY_INLINE Index misalignment(const T* p, Index elements) {
  return static_cast<Index>(reinterpret_cast<std::uintptr_t>(p) / sizeof(T) % elements);
}

// With `stream`, whole cache lines bypass the cache.
template <class T>
HWY_INLINE void copy(const T* from, Index count, T* to, bool stream) {
  const Tag<T> d;
  const auto copy_cached = [&](Index begin, Index end) HWY_ATTR {
    if (end - begin < kLanes<T>) {
      for (Index i = begin; i < end; ++i) to[i] = from[i];
      return;
    }
    for (Index i = begin; i < end - kLanes<T>; i += kLanes<T>) hn::StoreU(hn::LoadU(d, from + i), d, to + i);
    hn::StoreU(hn::LoadU(d, from + end - kLanes<T>), d, to + end - kLanes<T>);
  };
  if (!stream) return copy_cached(0, count);
  const Index begin = lesser(count, (kLine<T> - misalignment(to, kLine<T>)) % kLine<T>);
  const Index end = begin + (count - begin) / kLine<T> * kLine<T>;
  copy_cached(0, begin);
  for (Index i = begin; i < end; i += kLanes<T>) hn::Stream(hn::LoadU(d, from + i), d, to + i);
  copy_cached(end, count);
}

// One row of a batch as `count` contiguous values, with zeros where the grid has none. They are copied to
// `room` unless they lie like that already.
template <class T>
HWY_INLINE const T* gather(std::span<const Segment> row, const T* array, T* room, Index count) {
  if (row.size() == 1 && row.front().count == count) return array + row.front().offset;
  Index filled = 0;
  for (const Segment& segment : row) {
    std::fill(room + filled, room + segment.x, T{0});
    copy(array + segment.offset, segment.count, room + segment.x, false);
    filled = segment.x + segment.count;
  }
  std::fill(room + filled, room + count, T{0});
  return room;
}

template <class T>
HWY_INLINE void scatter(const T* from, std::span<const Segment> row, T* array, bool stream) {
  for (const Segment& segment : row) copy(from + segment.x, segment.count, array + segment.offset, stream);
}

// The fields that a job reads, in the order of the names below. Those that its form lacks are left off.
enum Plane { kU, kRhs, kEast, kNorth, kLeak, kInverseDiagonal, kPlanes };

template <class T>
struct Fields {
  explicit Fields(const Job<T>& job)
      : arrays{job.in, job.op.rhs, job.op.east, job.op.north, job.op.leak, job.op.inverse_diagonal},
        count(job.op.stored()         ? kPlanes
              : job.op.rhs != nullptr ? 2
                                      : 1) {}

  std::span<const T* const> all() const { return {arrays.data(), static_cast<std::size_t>(count)}; }

  std::array<const T*, kPlanes> arrays;
  int count;
};

// The stencil on the lanes of D, with a partial total of the norm in each lane.
template <class D, Form kForm>
class Stencil {
 public:
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  using Mask = hn::Mask<D>;

  HWY_INLINE explicit Stencil(const Job<T>& job)
      : omega_(hn::Set(d, job.omega)), scale_(hn::Set(d, job.square_scale)), total_(hn::Zero(d)) {
    const Coefficients<T> c =
        kForm < Form::kUniform ? Coefficients<T>{1, 1, 1, 1, 0, 0, 0.25} : job.op.interior;
    const V along_x = hn::Set(d, c.east), along_y = hn::Set(d, c.north);
    interior_ = {along_x,
                 along_x,
                 along_y,
                 along_y,
                 hn::Set(d, c.leak),
                 hn::Set(d, job.op.interior.rhs),
                 hn::Set(d, c.inverse_diagonal)};
  }

  // A uniform form reads only `rhs`, and only if kRhsVaries.
  template <bool kRhsVaries = true>
  HWY_INLINE Coefficients<V> load(const Coefficients<const T*>& c, Index i) const {
    if constexpr (kForm == Form::kStored) {
      return {hn::LoadU(d, c.west + i),
              hn::LoadU(d, c.east + i),
              hn::LoadU(d, c.south + i),
              hn::LoadU(d, c.north + i),
              hn::LoadU(d, c.leak + i),
              hn::LoadU(d, c.rhs + i),
              hn::LoadU(d, c.inverse_diagonal + i)};
    }
    Coefficients<V> loaded = interior_;
    if (kRhsVaries && kForm != Form::kLaplace) loaded.rhs = hn::LoadU(d, c.rhs + i);
    return loaded;
  }

  // As load(), where a null `rhs` stands for the interior's.
  HWY_INLINE Coefficients<V> load_any(const Coefficients<const T*>& c, Index i) const {
    return kForm == Form::kStored || c.rhs != nullptr ? load<true>(c, i) : load<false>(c, i);
  }

  HWY_INLINE V relaxed(const Star<V>& u, const Coefficients<V>& c) const {
    return formula::relaxed<kForm>(u, c, omega_);
  }

  // What the points add to the norm, given their next values.
  HWY_INLINE V terms(Norm norm, const Star<V>& u, const Coefficients<V>& c, V next) const {
    V value = norm == Norm::kResidual ? formula::residual(u, c) : next - u.centre;
    if (kForm == Form::kStored && norm == Norm::kResidual) {
      value = hn::IfThenZeroElse(c.inverse_diagonal == hn::Zero(d), value);
    }
    return sums_squares(norm) ? (value * scale_) * (value * scale_) : hn::Abs(value);
  }

  static HWY_INLINE V join(Norm norm, V a, V b) { return norm == Norm::kMaxChange ? hn::Max(a, b) : a + b; }

  HWY_INLINE void add(Norm norm, V terms, Mask counted) {
    total_ = join(norm, total_, hn::IfThenElseZero(counted, terms));
  }

  // Any stage, on the lanes that are `chosen`. Returns the values of all lanes after it.
  HWY_INLINE V apply(const Stage& stage, Norm norm, const Star<V>& u, const Coefficients<V>& c, Mask chosen,
                     Mask counted) {
    const V next = stage.updates ? hn::IfThenElse(chosen, relaxed(u, c), u.centre) : u.centre;
    if (stage.check != Stage::kUnchecked) add(norm, terms(norm, u, c, next), counted);
    return next;
  }

  // Joins the lanes in a tree and hands their total over, in double precision from there on.
  HWY_INLINE void flush(const Stage& stage, Norm norm, Worker<T>& worker) {
    if (stage.check == Stage::kUnchecked) return;
    worker.tally(
        norm, stage,
        hn::GetLane(norm == Norm::kMaxChange ? hn::MaxOfLanes(d, total_) : hn::SumOfLanes(d, total_)));
    total_ = hn::Zero(d);
  }

 private:
  static constexpr D d{};
  V omega_, scale_, total_;
  Coefficients<V> interior_;
};

// One point, after a stage that it takes part in. The rim of a uniform problem takes the stored form.
template <Form kForm, class T>
HWY_INLINE T apply_at_point(const Job<T>& job, const Stage& stage, const Star<T>& u, const Coefficients<T>& c,
                            Worker<T>& worker) {
  const T next = stage.updates ? formula::relaxed<kForm>(u, c, job.omega) : u.centre;
  if (stage.check != Stage::kUnchecked && c.inverse_diagonal != 0) {
    const T value = job.norm == Norm::kResidual ? formula::residual(u, c) : next - u.centre;
    worker.tally(job.norm, stage, term(job.norm, value, job.square_scale));
  }
  return next;
}

template <class T>
HWY_INLINE Star<T> star_at(const Star<const T*>& u, Index i) {
  return {u.centre[i], u.west[i], u.east[i], u.south[i], u.north[i]};
}

template <class D, class T>
HWY_INLINE Star<hn::Vec<D>> load_star(D d, const Star<const T*>& u, Index i) {
  return {hn::LoadU(d, u.centre + i), hn::LoadU(d, u.west + i), hn::LoadU(d, u.east + i),
          hn::LoadU(d, u.south + i), hn::LoadU(d, u.north + i)};
}

template <class T>
HWY_INLINE Coefficients<const T*> shifted(const Coefficients<const T*>& c, Index by) {
  return {c.west + by, c.east + by, c.south + by,           c.north + by,
          c.leak + by, c.rhs + by,  c.inverse_diagonal + by};
}

}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
