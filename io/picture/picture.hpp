#pragma once

#include <vector>

#include "solvers/problem.hpp"
#include "solvers/system.hpp"

namespace gridsolve {

// The bytes of a PNG file that shows the field in the domain's proportions, with y upwards. Colours run from
// dark violet at the least value to yellow at the greatest; NaN is transparent.
std::vector<unsigned char> draw_png(const Grid& grid, const FieldReader& field);

}  // namespace gridsolve
