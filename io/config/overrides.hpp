// Changes to a config from the command line.
#pragma once

#include <string>
#include <vector>

#include "io/config/node.hpp"

namespace gridsolve {

struct Override {
  std::string flag;  // for messages
  std::string path;  // "solver.method", "regions.pipe.value" or "regions[0].value"
  Node value;        // an empty one removes the key
};

// A flag that stands for one key, and whose value is plain text.
Override flag_override(const std::string& flag, const std::string& path, const std::string& value);

// --set PATH=VALUE. The value is YAML if it starts with a bracket or a quote, and otherwise plain text.
Override set_override(const std::string& assignment);

// --size WxH.
std::vector<Override> size_overrides(const std::string& size);

void apply_override(Node& root, const Override& change);

}  // namespace gridsolve
