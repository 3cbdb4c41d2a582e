// The stencil formulas, over a V that is a scalar, a SIMD vector or a CUDA register. The order of operations
// is fixed and contraction is off, which makes every path give the same bits.
// No include guard: each SIMD target includes this inside its own namespace, or it would not inline there.
// Everything else includes stencil.hpp.

template <class V>
GRIDSOLVE_INLINE V residual(const Star<V>& u, const Coefficients<V>& c) {
  const V along_x = c.west * (u.west - u.centre) + c.east * (u.east - u.centre);
  const V along_y = c.south * (u.south - u.centre) + c.north * (u.north - u.centre);
  return (along_x + along_y) + (c.rhs - c.leak * u.centre);
}

// The point's next value.
template <Form kForm, class V>
GRIDSOLVE_INLINE V relaxed(const Star<V>& u, const Coefficients<V>& c, V omega) {
  if constexpr (kForm == Form::kUniform || kForm == Form::kStored) {
    // Built on differences, so that rounded coefficients still leave a constant field alone.
    return u.centre + (omega * c.inverse_diagonal) * residual(u, c);
  } else {
    // Diagonal neighbours share one of these pairs, which saves a kernel one addition in three.
    const V sum = (u.west + u.south) + (u.north + u.east);
    if constexpr (kForm == Form::kLaplace) return sum * c.inverse_diagonal;
    const V mean = (sum + c.rhs) * c.inverse_diagonal;
    if constexpr (kForm == Form::kPoisson) return mean;
    return u.centre + omega * (mean - u.centre);
  }
}
