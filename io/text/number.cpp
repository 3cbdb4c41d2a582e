#include "io/text/number.hpp"

#include <charconv>
#include <cmath>

#include "io/text/words.hpp"

namespace gridsolve {
namespace {

template <class T>
std::optional<T> parse_all(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) { return parse_all<double>(text); }

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (const auto exact = parse_all<std::int64_t>(text)) return exact;
  const auto value = parse_number(text);
  // Past 2^53 a double no longer tells whole numbers apart.
  if (!value || !(std::abs(*value) <= 0x1p53) || *value != std::trunc(*value)) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

}  // namespace gridsolve
