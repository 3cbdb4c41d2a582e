#pragma once

#include "solvers/discrete/results.hpp"

namespace gridsolve {

// For a sample that is driven by nothing but two values on opposite edges, adds the conductivity of the
// uniform material that would carry the same flux.
void add_effective_conductivity(const Discretisation& discretisation, const FieldReader& field,
                                Results& results);

}  // namespace gridsolve
