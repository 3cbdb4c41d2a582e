// The one way that flags, configs and tables spell numbers, whatever the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gridsolve {

// A decimal number and nothing else, blanks around it aside: "-1.5", "+.5", "010" (ten), "1E6". "nan" and
// "inf" are numbers too, so that callers can refuse them by name. "1,5", "0x10" and "1e999" are not.
std::optional<double> parse_number(std::string_view text);

// A whole number in any such spelling: "1000000", "1e6", "2.0".
std::optional<std::int64_t> parse_integer(std::string_view text);

}  // namespace gridsolve
