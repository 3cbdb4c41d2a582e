// Takes values from input fields, and refuses those that make no sense.
#pragma once

#include <string>

#include "solvers/problem.hpp"

namespace gridsolve {

enum class Allowed { kFinite, kNonNegative, kConductivity };

// Throws InputError with "origin: message".
[[noreturn]] void refuse(const std::string& origin, const std::string& message);

// Fills a dense array, unchecked: a field need only make sense where it is used.
void sample(const InputField& field, const Places& places, double* out);

// Refuses the first value of `used`, a part of the places, that is not allowed.
void check(const InputField& field, Allowed allowed, const Places& places, const double* values, Rect used);
void check_constant(const InputField& field, Allowed allowed);
bool all_allowed(Allowed allowed, const double* values, Index count);

// The checked value at a single place.
double value_at(const InputField& field, Allowed allowed, const Places& place);

inline Rect point(Index x, Index y) { return {x, y, x + 1, y + 1}; }

}  // namespace gridsolve
