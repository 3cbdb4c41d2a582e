#include "solvers/study/ceiling_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/study/ceiling_loops.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gridsolve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void add(const double* a, const double* b, double* out, Index count, bool stream) {
  const hn::ScalableTag<double> d;
  for (Index i = 0; i < count; i += hn::Lanes(d)) {
    const auto sum = hn::Load(d, a + i) + hn::Load(d, b + i);
    stream ? hn::Stream(sum, d, out + i) : hn::Store(sum, d, out + i);
  }
  hwy::FlushStream();
}

template <class T>
double spin_in(Index rounds) {
  // Enough chains to hide the latency, and few enough for sixteen registers.
  constexpr int kChains = 7;
  const hn::ScalableTag<T> d;
  volatile T opaque = 1;
  const auto one = hn::Set(d, opaque);
  hn::Vec<hn::ScalableTag<T>> sums[kChains], products[kChains];
  for (int i = 0; i < kChains; ++i) sums[i] = hn::Set(d, opaque), products[i] = hn::Set(d, opaque);
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 7
    for (int i = 0; i < kChains; ++i) sums[i] = sums[i] + one, products[i] = products[i] * one;
  }
  for (int i = 0; i < kChains; ++i) opaque = hn::GetLane(hn::SumOfLanes(d, sums[i] + products[i]));
  return 2.0 * kChains * hn::Lanes(d) * rounds;
}

double spin(Precision precision, Index rounds) {
  return precision == Precision::kFloat64 ? spin_in<double>(rounds) : spin_in<float>(rounds);
}

}  // namespace
}  // namespace gridsolve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridsolve {

HWY_EXPORT(add);
HWY_EXPORT(spin);

void add_arrays(const double* a, const double* b, double* out, Index count, bool stream) {
  HWY_DYNAMIC_DISPATCH(add)(a, b, out, count, stream);
}

double spin_arithmetic(Precision precision, Index rounds) {
  return HWY_DYNAMIC_DISPATCH(spin)(precision, rounds);
}

}  // namespace gridsolve
#endif
