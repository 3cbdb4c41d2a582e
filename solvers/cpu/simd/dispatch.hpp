#pragma once

#include <hwy/highway.h>

#include <tuple>
#include <type_traits>

// The version of a function under HWY_EXPORT for one target. Unlike HWY_DYNAMIC_DISPATCH it keeps no global
// choice, so back ends on different targets can live side by side.
#if (HWY_TARGETS & (HWY_TARGETS - 1)) == 0
#define GRIDSOLVE_DISPATCH(function, target_id) (static_cast<void>(target_id), HWY_STATIC_DISPATCH(function))
#else
#define GRIDSOLVE_DISPATCH(function, target_id) \
  HWY_DISPATCH_TABLE(function)[::gridsolve::cpu::dispatch_index(target_id)]
#endif

// For a lambda in a hot loop.
#define GRIDSOLVE_INLINED HWY_ATTR __attribute__((always_inline))

// Ends a kernel. GCC 12 leaves this out after some local calls, and scalar code then runs at half speed.
#if HWY_ARCH_X86
#include <immintrin.h>
#define GRIDSOLVE_LEAVE_SIMD() \
  if constexpr (HWY_TARGET <= HWY_AVX2) _mm256_zeroupper()
#else
#define GRIDSOLVE_LEAVE_SIMD()
#endif

namespace gridsolve::cpu {

inline std::size_t dispatch_index(std::int64_t target_id) {
  hwy::ChosenTarget chosen;
  chosen.Update(target_id);
  return chosen.GetIndex();
}

// HWY_EXPORT takes no templates, so a target exports a function that returns its float and double kernels.
template <class T, class Single, class Double>
auto for_precision(std::tuple<Single, Double> kernels) {
  return std::get < std::is_same_v<T, float> ? 0 : 1 > (kernels);
}

}  // namespace gridsolve::cpu
