// The kinds of value that a config holds. Each reader throws InputError, naming the node, for anything else.
#pragma once

#include <array>

#include "io/config/node.hpp"
#include "io/expression/expression.hpp"

namespace gridsolve {

inline constexpr Index kLongestSide = (Index{1} << 31) - 1;
inline constexpr std::array<std::string_view, 3> kConditionKeys{"value", "flux", "convection"};

// A finite number, or an expression in the parameters.
double read_number(const Node& node, const Parameters& parameters);
double read_positive(const Node& node, const Parameters& parameters);
Index read_count(const Node& node, const Parameters& parameters, Index least, Index most);

// The shortest text that gives the same number again, in any YAML reader.
std::string number_text(double value);

// [a, b]
std::array<double, 2> read_pair(const Node& node, const Parameters& parameters);

// WxH, [W, H], or one number for a square.
Extent read_extent(const Node& node);
std::string extent_text(Extent extent);

// Checks a name that the user chose, which becomes the name of an attribute.
const std::string& checked_name(const std::string& name, const Node& node);

}  // namespace gridsolve
