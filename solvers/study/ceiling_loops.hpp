// The loops whose speeds are the machine's ceilings, in the best SIMD target.
#pragma once

#include "solvers/settings.hpp"

namespace gridsolve {

// out = a + b, over whole cache lines. Any two may be the same array. Streaming stores bypass the cache.
void add_arrays(const double* a, const double* b, double* out, Index count, bool stream);

// Independent additions and multiplications in registers. Returns how many flops they came to. None is fused,
// as the solvers use no fused multiply-add.
double spin_arithmetic(Precision precision, Index rounds);

}  // namespace gridsolve
