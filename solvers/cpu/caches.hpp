#pragma once

#include "layouts/geometry.hpp"

namespace gridsolve::cpu {

// The bytes of data that one core's caches hold.
struct Caches {
  Index l1 = 32 << 10, l2 = 1 << 20, l3 = 16 << 20;
  Index l3_sharers = 16;  // the hardware threads that use one L3

  // What a team of threads can keep between sweeps.
  Index capacity(int threads) const { return greater(l3 * ceil_div(threads, l3_sharers), l2 * threads); }
};

const Caches& caches();

}  // namespace gridsolve::cpu
