// What sources and prescribed fluxes put into a part that nothing anchors.
#pragma once

#include "solvers/discrete/parts.hpp"

namespace gridsolve {

struct Supply {
  double net = 0, gross = 0;
  // The magnitudes of the terms' second differences, which bound the quadrature's error.
  double roughness = 0;
  double cells = 0;
  Index points = 0;

  Supply& operator+=(const Supply& more);
  // Whether rounding and discretisation can account for the net supply.
  bool balances() const;
};

// By part. The sums do not depend on the number of threads.
Spool<Supply> supplies_of(const Medium& medium, const Parts& parts);

}  // namespace gridsolve
