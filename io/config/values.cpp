#include "io/config/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <locale>

#include "io/text/number.hpp"
#include "io/text/words.hpp"

namespace gridsolve {
namespace {

constexpr std::size_t kLongestName = 200;

// "10.000" is ten thousand to many people.
bool may_group_thousands(std::string_view text) {
  text = trim(text);
  return text.size() > 4 && text.ends_with(".000");
}

}  // namespace

double read_number(const Node& node, const Parameters& parameters) {
  const InputField field = parse_expression(node.scalar(), parameters, node.origin());
  if (field.varies()) node.refuse("must be one number, so it cannot use x or y");
  if (!std::isfinite(field.constant)) node.refuse(excerpt(node.text) + " is not a finite number");
  return field.constant;
}

double read_positive(const Node& node, const Parameters& parameters) {
  const double value = read_number(node, parameters);
  if (value <= 0) node.refuse("must be positive, not " + excerpt(node.text));
  return value;
}

Index read_count(const Node& node, const Parameters& parameters, Index least, Index most) {
  const double value = read_number(node, parameters);
  if (may_group_thousands(node.text)) node.refuse(excerpt(node.text) + " is ambiguous; leave out the point");
  if (value != std::trunc(value) || value < least || value > most) {
    node.refuse(fmt::format("must be a whole number from {} to {}, not {}", least, most, excerpt(node.text)));
  }
  return static_cast<Index>(value);
}

std::string number_text(double value) {
  std::string text = fmt::format("{}", value);
  const std::size_t exponent = text.find('e');
  if (exponent != std::string::npos && text.find('.') == std::string::npos) text.insert(exponent, ".0");
  return text;
}

std::array<double, 2> read_pair(const Node& node, const Parameters& parameters) {
  if (node.kind != Node::kList || node.children.size() != 2) {
    node.refuse("expected two numbers, with decimal points and not commas, such as [0.5, 2]");
  }
  return {read_number(node.children[0], parameters), read_number(node.children[1], parameters)};
}

Extent read_extent(const Node& node) {
  const auto side = [&](std::string_view text) {
    const auto count = parse_integer(text);
    if (!count || *count < 1 || *count > kLongestSide || may_group_thousands(text)) {
      node.refuse(fmt::format("expected WxH or one number, whole and from 1 to {}, not {}", kLongestSide,
                              excerpt(node.kind == Node::kScalar ? node.text : text)));
    }
    return *count;
  };
  if (node.kind == Node::kList && node.children.size() == 2) {
    return {side(node.children[0].scalar()), side(node.children[1].scalar())};
  }
  const std::string text = lowercase(node.scalar());
  for (const std::string_view times : {"x", "×"}) {
    const std::size_t at = text.find(times);
    if (at != std::string::npos) return {side(text.substr(0, at)), side(text.substr(at + times.size()))};
  }
  return {side(text), side(text)};
}

std::string extent_text(Extent extent) { return fmt::format("{}x{}", extent.nx, extent.ny); }

const std::string& checked_name(const std::string& name, const Node& node) {
  if (trim(name).empty() || name.size() > kLongestName || one_line(name) != name) {
    node.refuse(fmt::format("a name is one line of 1 to {} bytes", kLongestName));
  }
  std::mbstate_t state{};
  const auto* bytes = reinterpret_cast<const char8_t*>(name.data());
  const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  if (utf8.length(state, bytes, bytes + name.size(), name.size()) != std::ssize(name)) {
    node.refuse("the name is not valid UTF-8; save the config as UTF-8");
  }
  return name;
}

}  // namespace gridsolve
