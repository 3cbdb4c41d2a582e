#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gridsolve {

// Named figures on their way to the attributes of the result file. What is not known is left out.
using Fact = std::variant<std::int64_t, double, std::string, std::vector<double>>;
using Facts = std::map<std::string, Fact>;

inline std::optional<double> number_in(const Facts& facts, const std::string& name) {
  const auto found = facts.find(name);
  if (found == facts.end()) return std::nullopt;
  if (const auto* whole = std::get_if<std::int64_t>(&found->second)) return static_cast<double>(*whole);
  const auto* number = std::get_if<double>(&found->second);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

inline std::optional<std::string> text_in(const Facts& facts, const std::string& name) {
  const auto found = facts.find(name);
  const auto* text = found != facts.end() ? std::get_if<std::string>(&found->second) : nullptr;
  return text != nullptr ? std::optional(*text) : std::nullopt;
}

}  // namespace gridsolve
