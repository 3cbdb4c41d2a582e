// The exact answer of a discrete system, by sparse Cholesky factorisation.
#pragma once

#include <vector>

#include "solvers/system.hpp"

namespace gridsolve {

// The whole field, row-major. Fixed and inactive points keep their starting values. A part with nothing to
// anchor it gets a plain mean of zero. Refinement in extended precision keeps it exact to rounding at high
// contrast.
std::vector<double> direct_solve(const System& system);

// The largest difference between two fields, once that of each unanchored part's mean is taken out.
double max_difference(const System& system, const std::vector<double>& a, const std::vector<double>& b);

// Reads from a whole row-major field, of which it keeps a copy.
FieldReader reader_of(std::vector<double> field, Extent size);

}  // namespace gridsolve
