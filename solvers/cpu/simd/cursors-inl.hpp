// The SIMD counterparts of multigrid's PointCursor and LayoutCursor. They use the compiler's own vector
// types, on which the formulas' `?:` works as it does on scalars.
#if defined(GRIDSOLVE_CURSORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRIDSOLVE_CURSORS_INL
#undef GRIDSOLVE_CURSORS_INL
#else
#define GRIDSOLVE_CURSORS_INL
#endif

#include <hwy/highway.h>

#include <utility>

#include "solvers/cpu/multigrid.hpp"
#include "solvers/multigrid/point_cursor.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {

using namespace multigrid;

template <class V>
HWY_INLINE V join(Tally which, V total, V term) {
  return which < kFirstPeak ? total + term : (term > total ? term : total);
}

template <class T, int kCount>
struct Lanes {
  // NOLINTBEGIN(modernize-use-using): GCC drops the attributes from an alias of a dependent type
  typedef T V __attribute__((vector_size(kCount * sizeof(T))));
  typedef T Unaligned __attribute__((vector_size(kCount * sizeof(T)), aligned(sizeof(T))));
  // NOLINTEND(modernize-use-using)
  using Half = Lanes<T, (kCount + 1) / 2>;

  static HWY_INLINE V load(const T* from) { return *reinterpret_cast<const Unaligned*>(from); }
  static HWY_INLINE void store(V value, T* to) { *reinterpret_cast<Unaligned*>(to) = value; }

  // Consecutive columns of a plane, from x on.
  static HWY_INLINE V load_columns(const Plane<T>& plane, Index x, Index step, Index y) {
    return zip(Half::load(plane.at(x, y) + step), Half::load(plane.at(x + 1, y) + step),
               std::make_index_sequence<kCount>{});
  }
  static HWY_INLINE void store_columns(V value, const Plane<T>& plane, Index x, Index step, Index y) {
    Half::store(every_second<0>(value, std::make_index_sequence<kCount / 2>{}), plane.at(x, y) + step);
    Half::store(every_second<1>(value, std::make_index_sequence<kCount / 2>{}), plane.at(x + 1, y) + step);
  }

  static HWY_INLINE T fold(Tally which, V value) {
    if constexpr (kCount == 2) {
      return join(which, value[0], value[1]);
    } else {
      constexpr auto kHalf = std::make_index_sequence<kCount / 2>{};
      return Half::fold(which, join(which, every_second<0>(value, kHalf), every_second<1>(value, kHalf)));
    }
  }

  template <class HalfV, std::size_t... kLane>
  static HWY_INLINE V zip(HalfV even, HalfV odd, std::index_sequence<kLane...> /*lanes*/) {
    return __builtin_shufflevector(even, odd, (kLane / 2 + kLane % 2 * kCount / 2)...);
  }
  template <int kFirst, std::size_t... kLane>
  static HWY_INLINE auto every_second(V value, std::index_sequence<kLane...> /*lanes*/) {
    return __builtin_shufflevector(value, value, (2 * kLane + kFirst)...);
  }
  // GCC splits __builtin_convertvector in two where it widens.
  template <class Other, std::size_t... kLane>
  static HWY_INLINE V converted(Other value, std::index_sequence<kLane...> /*lanes*/) {
    return V{T(value[kLane])...};
  }
  template <std::size_t... kLane>
  static HWY_INLINE V numbered(std::index_sequence<kLane...> /*lanes*/) {
    return V{T(kLane)...};
  }
};

// What both cursors share. Only lanes [first, last) count, and it is rare that those are not all.
template <class T, int kCount>
struct LaneCursor {
  using V = typename Lanes<T, kCount>::V;

  HWY_INLINE LaneCursor() {
    GRIDSOLVE_UNROLL
    for (int which = 0; which < kTallies; ++which) partial[which] = neutral(which);
  }

  HWY_INLINE V constant(double value) const { return static_cast<T>(value) - V{}; }
  HWY_INLINE V neutral(int which) const { return constant(which < kFirstPeak ? 0 : Totals::kNoPeak); }

  HWY_INLINE V counted_or(V value, V otherwise) const {
    const V lane = Lanes<T, kCount>::numbered(std::make_index_sequence<kCount>{});
    return lane < constant(first) ? otherwise : (lane < constant(last) ? value : otherwise);
  }

  HWY_INLINE void tally(Tally which, V term) {
    if (HWY_UNLIKELY(ragged)) term = counted_or(term, neutral(which));
    partial[which] = join(which, partial[which], term);
  }

  template <unsigned kTallied>
  HWY_INLINE void hand_over(Totals& totals) const {
    GRIDSOLVE_UNROLL
    for (int which = 0; which < kTallies; ++which) {
      if ((kTallied >> which & 1) == 0) continue;
      totals.include(which, Lanes<T, kCount>::fold(static_cast<Tally>(which), partial[which]));
    }
  }

  V partial[kTallies];
  int first = 0, last = kCount;
  bool ragged = false;
};

// Every second point of row y, from x + 2 step on.
template <class H, int kCount>
struct ColourCursor : LaneCursor<H, kCount> {
  using Vector = Lanes<H, kCount>;
  using V = typename Vector::V;

  Extent level;
  Index x, y;
  Index step = 0;

  HWY_INLINE V operator()(const Plane<H>& plane, int dx = 0, int dy = 0) const {
    return Vector::load(plane.at(x + dx, y + dy) + step);
  }
  HWY_INLINE V coefficient(const Plane<H>& plane, int dx = 0, int dy = 0) const {
    return (*this)(plane, dx, dy);
  }
  HWY_INLINE void store(const Plane<H>& plane, V value) const {
    if (HWY_UNLIKELY(this->ragged)) value = this->counted_or(value, (*this)(plane));
    Vector::store(value, plane.at(x, y) + step);
  }

  HWY_INLINE bool halves_x(const Plane<H>& plane) const { return plane.topology.x.size < level.nx; }
  HWY_INLINE Index coarse_y(const Plane<H>& plane) const {
    return plane.topology.y.size < level.ny ? y >> 1 : y;
  }

  HWY_INLINE V coarse(const Plane<H>& plane, int dx, int dy) const {
    if (halves_x(plane)) return Vector::load_columns(plane, (x >> 1) + dx, step >> 1, coarse_y(plane) + dy);
    return Vector::load(plane.at(x + dx, coarse_y(plane) + dy) + step);
  }
  HWY_INLINE void store_coarse(const Plane<H>& plane, V value) const {
    if (HWY_UNLIKELY(this->ragged)) value = this->counted_or(value, coarse(plane, 0, 0));
    if (halves_x(plane)) return Vector::store_columns(value, plane, x >> 1, step >> 1, coarse_y(plane));
    Vector::store(value, plane.at(x, coarse_y(plane)) + step);
  }
};

// Where coefficients do not vary they can stay in registers. A formula asks for them in a fixed order, so a
// dry run at one point finds them all.
inline constexpr int kMostCoefficients = 10;

template <class H>
struct DryCursor : PointCursor<H> {
  H found[kMostCoefficients] = {};
  int count = 0;

  HWY_INLINE H coefficient(const Plane<H>& plane, int dx = 0, int dy = 0) {
    return found[count++] = *plane.at(this->x + dx, this->y + dy);
  }
  HWY_INLINE void store(const Plane<H>& /*plane*/, H /*value*/) const {}
  HWY_INLINE void store_coarse(const Plane<H>& /*plane*/, H /*value*/) const {}
  HWY_INLINE void tally(Tally /*which*/, H /*term*/) const {}
};

template <class H, int kCount>
struct SteadyCursor : ColourCursor<H, kCount> {
  const H* next;

  HWY_INLINE auto coefficient(const Plane<H>& /*plane*/, int /*dx*/ = 0, int /*dy*/ = 0) {
    return *next++ - typename SteadyCursor::V{};
  }
};

// Consecutive points of one row of a block, from x + step on, off the rim.
template <class H, class T, int kCount, bool kStored>
struct BlockCursor : LaneCursor<T, kCount> {
  using Vector = Lanes<T, kCount>;
  using PlaneVector = Lanes<H, kCount>;
  using V = typename Vector::V;

  const Operator<T>& op;
  T* u;
  Index x, y;
  Index own, south, north;  // the offsets of column x in three rows
  Index step = 0;

  HWY_INLINE V operator()(const Plane<H>& plane) const {
    return Vector::converted(PlaneVector::load_columns(plane, x, step >> 1, y),
                             std::make_index_sequence<kCount>{});
  }
  HWY_INLINE void store(const Plane<H>& plane, V value) const {
    if (HWY_UNLIKELY(this->ragged)) value = this->counted_or(value, (*this)(plane));
    PlaneVector::store_columns(__builtin_convertvector(value, typename PlaneVector::V), plane, x, step >> 1,
                               y);
  }

  HWY_INLINE V field(const T* values, Index offset) const { return Vector::load(values + offset + step); }
  HWY_INLINE V iterate() const { return field(u, own); }
  HWY_INLINE Star<V> star() const {
    return {iterate(), field(u, own - 1), field(u, own + 1), field(u, south), field(u, north)};
  }

  HWY_INLINE void set_iterate(V value) const {
    if (HWY_LIKELY(!this->ragged)) return Vector::store(value, u + own + step);
    // The other lanes may lie in a row that another thread is writing.
    GRIDSOLVE_UNROLL
    for (int lane = 0; lane < kCount; ++lane) {
      if (this->first <= lane && lane < this->last) u[own + step + lane] = value[lane];
    }
  }

  HWY_INLINE Coefficients<V> equation() const {
    if constexpr (kStored) {
      return {field(op.east, own - 1),        field(op.east, own), field(op.north, south),
              field(op.north, own),           field(op.leak, own), field(op.rhs, own),
              field(op.inverse_diagonal, own)};
    } else {
      const V along_x = op.interior.east - V{}, along_y = op.interior.north - V{};
      const V rhs = op.rhs != nullptr ? field(op.rhs, own) : op.interior.rhs - V{};
      return {along_x,
              along_x,
              along_y,
              along_y,
              op.interior.leak - V{},
              rhs,
              op.interior.inverse_diagonal - V{}};
    }
  }
};

}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
