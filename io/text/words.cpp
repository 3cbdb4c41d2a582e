#include "io/text/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gridsolve {
namespace {

constexpr std::size_t kLongestExcerpt = 60;

// The insertions, deletions, changes and swaps of neighbours that turn one word into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if ('A' <= c && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string one_line(std::string_view text) {
  std::string line(text);
  for (char& c : line) {
    if (static_cast<unsigned char>(c) < ' ' || c == 0x7F) c = ' ';
  }
  return line;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min(text.size(), kLongestExcerpt);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;  // whole characters
  return fmt::format("'{}{}'", one_line(text.substr(0, length)), length < text.size() ? "..." : "");
}

std::string suggest(std::string_view typed, const std::vector<std::string_view>& valid) {
  const std::string word = lowercase(typed.substr(0, kLongestExcerpt));
  std::string_view nearest;
  std::size_t least = word.size() / 3 + 1;  // anything further is no slip of the finger
  for (const std::string_view name : valid) {
    const bool shortened = word.size() >= 3 && name.starts_with(word);
    const std::size_t distance = shortened ? 1 : edit_distance(word, lowercase(name));
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  if (!nearest.empty()) return fmt::format("did you mean '{}'?", nearest);
  std::string list = "expected ";
  for (std::size_t i = 0; i < valid.size(); ++i) {
    list.append(i == 0 ? "" : i + 1 < valid.size() ? ", " : " or ").append(valid[i]);
  }
  return list;
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

std::string format_seconds(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1000);
  if (seconds < 600) return fmt::format("{:.3g} s", seconds);
  return seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string shell_word(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_./-").find(c) < 4;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

}  // namespace gridsolve
