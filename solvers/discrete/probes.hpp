// The value of a solved field at any place in the domain.
#pragma once

#include "solvers/discrete/medium.hpp"
#include "solvers/system.hpp"

namespace gridsolve {

// Refuses a probe outside the domain or inside a hole.
void check_probe(const Medium& medium, const Probe& probe);

// Bilinear between a point, the middles of two of its faces, and the corner where those meet.
double probe_value(const Medium& medium, const FieldReader& field, const Probe& probe);

}  // namespace gridsolve
