// Formulas in x and y, as a config spells them.
#pragma once

#include <map>
#include <string>

#include "solvers/problem.hpp"

namespace gridsolve {

using Parameters = std::map<std::string, double>;

inline constexpr std::size_t kLongestExpression = 10000;  // characters

// A number or a formula, as a field that is constant unless the formula uses x or y. Throws InputError,
// starting with `origin`, if it does not parse.
InputField parse_expression(const std::string& text, const Parameters& parameters, const std::string& origin);

// Throws InputError, starting with `origin`, unless a formula could refer to a parameter of this name.
void check_parameter_name(const std::string& name, const std::string& origin);

}  // namespace gridsolve
