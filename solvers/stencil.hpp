#pragma once

#include <type_traits>

#include "solvers/system.hpp"

#define GRIDSOLVE_INLINE GRIDSOLVE_HD inline __attribute__((always_inline))

namespace gridsolve {

// A point and its four neighbours.
template <class V>
struct Star {
  V centre, west, east, south, north;
};

// The cheapest formula that the points off the rim allow. The rim always takes kStored.
enum class Form {
  kLaplace,      // unit conductances, no leak, no source, omega 1
  kPoisson,      // the same with a source
  kOverRelaxed,  // the same with any omega
  kUniform,      // any constant coefficients
  kStored,       // coefficient arrays
};

inline Form form_of(const std::optional<Interior>& interior, double omega) {
  if (!interior) return Form::kStored;
  const Coefficients<double>& c = interior->coefficients;
  if (c.east != 1 || c.north != 1 || c.leak != 0) return Form::kUniform;
  if (omega != 1) return Form::kOverRelaxed;
  return interior->rhs_varies || c.rhs != 0 ? Form::kPoisson : Form::kLaplace;
}

template <auto kValue>
using Constant = std::integral_constant<decltype(kValue), kValue>;

// Calls use(form) with the form as a compile-time constant.
template <class Use>
decltype(auto) with_form(Form form, Use use) {
  if (form == Form::kLaplace) return use(Constant<Form::kLaplace>{});
  if (form == Form::kPoisson) return use(Constant<Form::kPoisson>{});
  if (form == Form::kOverRelaxed) return use(Constant<Form::kOverRelaxed>{});
  if (form == Form::kUniform) return use(Constant<Form::kUniform>{});
  return use(Constant<Form::kStored>{});
}

namespace stencil {
#include "solvers/stencil.inc"
}  // namespace stencil

}  // namespace gridsolve
