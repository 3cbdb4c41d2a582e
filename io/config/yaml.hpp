// Between YAML text and the tree.
#pragma once

#include <string>

#include "io/config/node.hpp"

namespace gridsolve {

inline constexpr std::size_t kLargestConfig = 1 << 20;  // bytes
inline constexpr std::size_t kDeepestConfig = 32;

// Places read "NAME:LINE". Aliases and << are expanded. Throws InputError for broken YAML, a duplicate key, a
// second document, an alias cycle, or a text past the limits.
Node parse_yaml(const std::string& text, const std::string& name);

std::string emit_yaml(const Node& root);

}  // namespace gridsolve
