#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace gridsolve::cpu {

// Treats subnormal numbers as zero on this thread while it lives. Values that spread into a zero field pass
// through them, and many x86 processors take a hundred times longer over each.
class FlushSubnormals {
#ifdef __SSE__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | kFlushResults | kFlushInputs); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  static constexpr unsigned kFlushResults = 0x8000, kFlushInputs = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace gridsolve::cpu
