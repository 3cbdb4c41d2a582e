#pragma once

#include <array>
#include <functional>
#include <numeric>

#include "layouts/geometry.hpp"

namespace gridsolve {

// Joins term(i) for i in [0, count), in a fixed order. The partial totals stay in vector registers, where GCC
// keeps those of an `omp simd reduction` in memory.
template <class Term, class Join = std::plus<>>
double fold(Index count, Term term, Join join = {}, double neutral = 0) {
  constexpr Index kPartials = 16;
  const Index whole = count / kPartials * kPartials;
  double total = neutral;
  if (whole > 0) {
    std::array<double, kPartials> partials;
    partials.fill(neutral);
    for (Index first = 0; first < whole; first += kPartials) {
#pragma omp simd
      for (Index i = 0; i < kPartials; ++i) partials[i] = join(partials[i], term(first + i));
    }
    total = std::accumulate(partials.begin(), partials.end(), total, join);
  }
  for (Index i = whole; i < count; ++i) total = join(total, term(i));
  return total;
}

// Joins that pass over NaN.
inline constexpr auto kLeast = [](double total, double term) { return term < total ? term : total; };
inline constexpr auto kGreatest = [](double total, double term) { return term > total ? term : total; };

}  // namespace gridsolve
