#include "io/table/csv.hpp"

#include <fmt/format.h>

#include "io/text/number.hpp"

namespace gridsolve {
namespace {

std::string quoted(const std::string& text) {
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

// Quotes do not stop a spreadsheet from evaluating a cell. "./" does, and leaves a path what it was.
std::string inert(const std::string& text, bool is_path) {
  const bool active = text.find_first_of("=+-@ \t\r\n") == 0 || parse_number(text);
  return active ? (is_path ? "./" : "'") + text : text;
}

std::string cell_of(const std::string& column, const Fact& fact) {
  if (const auto* text = std::get_if<std::string>(&fact)) return quoted(inert(*text, column == "file"));
  if (const auto* list = std::get_if<std::vector<double>>(&fact))
    return fmt::to_string(fmt::join(*list, " "));
  if (const auto* whole = std::get_if<std::int64_t>(&fact)) return fmt::to_string(*whole);
  return fmt::to_string(std::get<double>(fact));
}

}  // namespace

std::string csv_of(std::span<const Record> records) {
  const std::vector<std::string> columns = columns_of(records);
  std::string text;
  const auto add_line = [&](auto cell) {
    for (const std::string& column : columns)
      text += cell(column) + (&column == &columns.back() ? '\n' : ',');
  };
  add_line([](const std::string& column) { return quoted(inert(column, false)); });
  for (const Record& record : records) {
    add_line([&](const std::string& column) {
      const auto found = record.row.find(column);
      return found == record.row.end() ? "" : cell_of(column, found->second);
    });
  }
  return text;
}

}  // namespace gridsolve
