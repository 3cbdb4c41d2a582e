// The arithmetic of fused sweeps, on rows that are stored transposed: lane l of vector j holds column
// l * vectors + j. East and west are then whole vectors, and all lanes of a vector share a colour.
// Vectors -1 and `vectors` of a row repeat its two ends, moved over by one lane.
#if defined(GRIDSOLVE_BAND_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRIDSOLVE_BAND_KERNELS_INL
#undef GRIDSOLVE_BAND_KERNELS_INL
#else
#define GRIDSOLVE_BAND_KERNELS_INL
#endif

#include "solvers/cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {

// Rows worked on together. Three columns of them fill the registers.
constexpr int group_height(Form form) {
  if (form == Form::kStored || HWY_TARGET == HWY_SCALAR) return 2;
  return form == Form::kLaplace && HWY_TARGET <= HWY_AVX3 ? 8 : 4;
}

inline constexpr Index kTallestBand = 128;

template <class T>
struct Band {
  // planes[p][r] is row r of plane p. Rows -1 and one past the last are there too.
  std::array<T* const*, kPlanes> planes;
  Index vectors;
  const T* counted;  // non-zero in the columns that add to norms

  Coefficients<const T*> coefficients(Form form, Index r) const {
    if (form != Form::kStored) return {.rhs = planes[kRhs][r]};
    return {planes[kEast][r] - kLanes<T>,
            planes[kEast][r],
            planes[kNorth][r - 1],
            planes[kNorth][r],
            planes[kLeak][r],
            planes[kRhs][r],
            planes[kInverseDiagonal][r]};
  }

  Star<const T*> star(Index r) const {
    T* const* u = planes[kU];
    return {u[r], u[r] - kLanes<T>, u[r] + kLanes<T>, u[r - 1], u[r + 1]};
  }
};

// Where a row holds one of the strip's columns, and where a repeated end holds it again, if one does.
template <class T>
struct Place {
  Place(Index column, Index vectors) : own(column % vectors * kLanes<T> + column / vectors), echo(own) {
    if (column > 0 && column % vectors == 0) echo += vectors * kLanes<T> - 1;
    if (column + 1 < vectors * kLanes<T> && (column + 1) % vectors == 0) echo -= vectors * kLanes<T> - 1;
  }

  HWY_INLINE void set(T* row, T value) const { row[own] = row[echo] = value; }

  Index own, echo;
};

template <class T>
HWY_INLINE void repeat_ends(T* row, Index vectors) {
  const Tag<T> d;
  hn::Store(rotate<T>(hn::Load(d, row + (vectors - 1) * kLanes<T>), -1), d, row - kLanes<T>);
  hn::Store(rotate<T>(hn::Load(d, row), 1), d, row + vectors * kLanes<T>);
}

// Jacobi on a group of rows. Each new row takes the place of the old row below it, which nothing needs any
// more; the two top rows stay for the next group.
template <Form kForm, bool kChecked, Norm kNorm, class T>
HWY_INLINE void relax_group(Stencil<Tag<T>, kForm>& stencil, const Band<T>& band, Index row) {
  constexpr int kRows = group_height(kForm), kUnroll = kForm <= Form::kPoisson ? 4 : 1;
  const Tag<T> d;
  T* u[kRows + 2];
  Coefficients<const T*> planes[kRows];
  Vec<T> west[kRows], centre[kRows], east[kRows];
#pragma GCC unroll 10
  for (int r = 0; r < kRows + 2; ++r) u[r] = band.planes[kU][row + r - 1];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
    planes[r] = band.coefficients(kForm, row + r);
    west[r] = hn::Load(d, u[r + 1] - kLanes<T>);
    centre[r] = hn::Load(d, u[r + 1]);
  }
  const T* counted = band.counted;
  for (Index first = 0, end = band.vectors * kLanes<T>; first < end; first += kUnroll * kLanes<T>) {
#pragma GCC unroll 4
    for (int column = 0; column < kUnroll; ++column) {
      const Index i = first + column * kLanes<T>;
      if (column == 2 && i == end) break;
      const Vec<T> below = hn::Load(d, u[0] + i), above = hn::Load(d, u[kRows + 1] + i);
      Vec<T> terms = hn::Zero(d);
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) {
        east[r] = hn::Load(d, u[r + 1] + i + kLanes<T>);
        const Star<Vec<T>> star{centre[r], west[r], east[r], r > 0 ? centre[r - 1] : below,
                                r + 1 < kRows ? centre[r + 1] : above};
        const auto c = stencil.load(planes[r], i);
        const Vec<T> next = stencil.relaxed(star, c);
        hn::Store(next, d, u[r] + i);
        if constexpr (kChecked) {
          const Vec<T> term = stencil.terms(kNorm, star, c, next);
          terms = r == 0 ? term : stencil.join(kNorm, terms, term);
        }
      }
      if constexpr (kChecked) stencil.add(kNorm, terms, hn::Load(d, counted + i) != hn::Zero(d));
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) west[r] = centre[r], centre[r] = east[r];
    }
  }
}

// One colour on a group of rows, in place. The even rows start at vector `first`, which is 0 or -1.
template <Form kForm, bool kChecked, Norm kNorm, class T>
HWY_INLINE void relax_colour(Stencil<Tag<T>, kForm>& stencil, const Band<T>& band, Index row, Index first) {
  constexpr int kRows = group_height(kForm);
  const Tag<T> d;
  T* u[kRows + 2];
  Coefficients<const T*> planes[kRows];
  Vec<T> west[kRows], east[kRows];  // the resting neighbours in each row
#pragma GCC unroll 10
  for (int r = 0; r < kRows + 2; ++r) u[r] = band.planes[kU][row + r - 1];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
    planes[r] = band.coefficients(kForm, row + r);
    west[r] = hn::Load(d, u[r + 1] + (first + r % 2 - 1) * kLanes<T>);
  }
  const T* counted = band.counted;
  for (Index even = first * kLanes<T>, end = band.vectors * kLanes<T>; even < end; even += 2 * kLanes<T>) {
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) east[r] = hn::Load(d, u[r + 1] + even + (r % 2 + 1) * kLanes<T>);
    Vec<T> terms[2] = {hn::Zero(d), hn::Zero(d)};
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const Index i = even + r % 2 * kLanes<T>;
      const Vec<T>* beside = r % 2 == 0 ? west : east;
      const Star<Vec<T>> star{hn::Load(d, u[r + 1] + i), west[r], east[r],
                              r > 0 ? beside[r - 1] : hn::Load(d, u[0] + i),
                              r + 1 < kRows ? beside[r + 1] : hn::Load(d, u[kRows + 1] + i)};
      const auto c = stencil.load(planes[r], i);
      const Vec<T> next = stencil.relaxed(star, c);
      hn::Store(next, d, u[r + 1] + i);
      if constexpr (kChecked) {
        const Vec<T> term = stencil.terms(kNorm, star, c, next);
        terms[r % 2] = r < 2 ? term : stencil.join(kNorm, terms[r % 2], term);
      }
    }
    if constexpr (kChecked) {
      stencil.add(kNorm, terms[0], hn::Load(d, counted + even) != hn::Zero(d));
      stencil.add(kNorm, terms[1], hn::Load(d, counted + even + kLanes<T>) != hn::Zero(d));
    }
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) west[r] = east[r];
  }
}

// An updating stage on whole groups of ordinary rows.
template <Form kForm, class T>
void relax_groups(const Job<T>& job, const Stage& stage, const Band<T>& band, Index begin, Index end,
                  bool starts_even, Worker<T>& worker) {
  const auto relax = [&](auto checked, auto norm) HWY_ATTR __attribute__((noinline)) {
    Stencil<Tag<T>, kForm> stencil(job);
    for (Index row = begin; row < end; row += group_height(kForm)) {
      if (stage.colour == Stage::kEveryColour) {
        relax_group<kForm, checked(), norm()>(stencil, band, row);
      } else {
        relax_colour<kForm, checked(), norm()>(stencil, band, row, starts_even ? 0 : -1);
      }
    }
    if constexpr (checked()) stencil.flush(stage, norm(), worker);
  };
  if (stage.check == Stage::kUnchecked) return relax(std::false_type{}, Constant<Norm::kMaxChange>{});
  if (job.norm == Norm::kMaxChange) return relax(std::true_type{}, Constant<Norm::kMaxChange>{});
  if (job.norm == Norm::kMeanChange) return relax(std::true_type{}, Constant<Norm::kMeanChange>{});
  relax(std::true_type{}, Constant<Norm::kL2Change>{});
}

template <class T>
struct RowCoefficients {
  Coefficients<const T*> planes = {};
  bool steady = false;  // all but the rhs are the same along the row, and have one vector each
  bool fixed = false;   // no point ever changes, so there are no planes
};

// Any stage on row r. A coloured one takes every second vector, from the first or from the next.
template <Form kForm, class T>
HWY_NOINLINE void apply_to_row(const Job<T>& job, const Stage stage, const Band<T>& band, Index r,
                               const RowCoefficients<T>& row, bool starts_even, Worker<T>& worker) {
  const Tag<T> d;
  Stencil<Tag<T>, kForm> stencil(job);
  const Norm norm = job.norm;
  const Star<const T*> u = band.star(r);
  const T* counted = band.counted;
  const Index end = band.vectors * kLanes<T>;
  const auto counts = [&](Index i) HWY_ATTR { return hn::Load(d, counted + i) != hn::Zero(d); };
  const auto coefficients = [&stencil, planes = row.planes, moving = row.steady ? 0 : ~Index{0}](Index i)
                                HWY_ATTR {
                                  auto c = stencil.load(planes, kForm == Form::kStored ? i & moving : i);
                                  if constexpr (kForm == Form::kStored)
                                    c.rhs = hn::Load(Tag<T>{}, planes.rhs + i);
                                  return c;
                                };
  const auto sweep = [&](auto visit) GRIDSOLVE_INLINED {
    Vec<T> west = hn::Load(d, u.west), centre = hn::Load(d, u.centre);
    for (Index i = 0; i < end; i += kLanes<T>) {
      const Vec<T> east = hn::Load(d, u.east + i);
      visit(Star<Vec<T>>{centre, west, east, hn::Load(d, u.south + i), hn::Load(d, u.north + i)}, i);
      west = centre, centre = east;
    }
  };
  T* const out = band.planes[kU][stage.colour == Stage::kEveryColour ? r - 1 : r];
  if (!stage.updates) {
    sweep([&](const Star<Vec<T>>& star, Index i) GRIDSOLVE_INLINED {
      stencil.add(Norm::kResidual, stencil.terms(Norm::kResidual, star, coefficients(i), star.centre),
                  counts(i));
    });
  } else if (stage.colour == Stage::kEveryColour && stage.check == Stage::kUnchecked) {
    sweep([&](const Star<Vec<T>>& star, Index i)
              GRIDSOLVE_INLINED { hn::Store(stencil.relaxed(star, coefficients(i)), d, out + i); });
  } else {
    const bool coloured = stage.colour != Stage::kEveryColour;
    const auto all = hn::FirstN(d, kLanes<T>);
    for (Index i = coloured && !starts_even ? kLanes<T> : 0; i < end; i += (coloured ? 2 : 1) * kLanes<T>)
      hn::Store(stencil.apply(stage, norm, load_star(d, u, i), coefficients(i), all, counts(i)), d, out + i);
  }
  stencil.flush(stage, norm, worker);
}

}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
