#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace gridsolve {

// Named figures on their way to the attributes of the result file. What is not known is left out.
using Fact = std::variant<std::int64_t, double, std::string, std::vector<double>>;
using Facts = std::map<std::string, Fact>;

}  // namespace gridsolve
