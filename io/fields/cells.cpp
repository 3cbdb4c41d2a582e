#include "io/fields/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "io/text/number.hpp"
#include "io/text/words.hpp"

namespace gridsolve {
namespace {

constexpr Index kLargestText = Index{1} << 32;
constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\u00a0", kNarrowSpace = "\u202f", kMinus = "\u2212";

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Surrogates come out as two marks each, which does no harm: they can only be part of a title.
std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const unsigned high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    const unsigned unit = high << 8 | static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
    if (unit < 0x80) {
      text += static_cast<char>(unit);
    } else {
      text += unit == 0xa0 || unit == 0x202f ? kNoBreakSpace : unit == 0x2212 ? "-" : "?";
    }
  }
  return text;
}

// What spreadsheets and statistics programs write for a value that they lack.
bool marks_missing(std::string_view text) {
  const std::string lower = lowercase(text.substr(0, 8));
  constexpr std::array kErrors{"#n/a",  "#nv",   "#div/0", "#value!", "#wert!",
                               "#ref!", "#num!", "#name?", "#null!"};
  return lower == "na" || lower == "n/a" || lower == "null" || lower == "none" ||
         std::ranges::any_of(kErrors, [&](const char* error) { return lower.starts_with(error); });
}

std::string_view unpadded(std::string_view cell) {
  const auto padding = [](char c) { return is_blank(c) || c == '"' || c == '\''; };
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    while (!cell.empty() && padding(cell.front())) cell.remove_prefix(1);
    while (!cell.empty() && padding(cell.back())) cell.remove_suffix(1);
    if (cell.starts_with(kNoBreakSpace)) cell.remove_prefix(kNoBreakSpace.size());
    if (cell.ends_with(kNoBreakSpace)) cell.remove_suffix(kNoBreakSpace.size());
  }
  return cell;
}

// Takes out thousands separators that can be nothing else: "1,300.5", "1.300,5", "1'300", or a no-break
// space.
void ungroup(std::string& number) {
  const std::size_t point = number.rfind('.'), comma = number.rfind(',');
  const std::string_view first_mark = point == kNone || comma == kNone ? "'" : point < comma ? "." : ",";
  for (const std::string_view mark : {first_mark, kNoBreakSpace, kNarrowSpace}) {
    for (std::size_t at = number.find(mark); at != kNone && at > 0; at = number.find(mark, at)) {
      const std::size_t group = at + mark.size(),
                        end = std::min(number.find_first_not_of("0123456789", group), number.size());
      if (end != group + 3 || !is_digit(number[at - 1])) return;
      number.erase(at, mark.size());
    }
  }
}

// `number` counts the lines that came before, and then these too.
std::vector<Line> filled_lines(std::string_view text, Index& number) {
  std::vector<Line> lines;
  std::size_t feed = text.find('\n'), carriage = text.find('\r');
  for (std::size_t start = 0; start < text.size();) {
    if (feed < start) feed = text.find('\n', start);
    if (carriage < start) carriage = text.find('\r', start);
    const std::size_t end = std::min({feed, carriage, text.size()});
    const std::string_view line = text.substr(start, end - start), filled = unpadded(line);
    const bool comment = (filled.starts_with('#') && !marks_missing(filled)) || filled.starts_with('%');
    ++number;
    if (!comment && filled.find_first_not_of(" \t,;\"\u00a0") != kNone) lines.push_back({number, line});
    start = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

}  // namespace

void for_each_batch_of_lines(const SourceFile& file,
                             const std::function<void(std::span<const Line>)>& visit) {
  constexpr Index kBatchBytes = 1 << 20;
  if (file.size() > kLargestText) file.refuse("the table is past the limit of 4 GB. Save it as .npy or HDF5");
  const std::string start = file.bytes(0, 3);
  const bool big_endian = start.starts_with("\xfe\xff"), wide = big_endian || start.starts_with("\xff\xfe");
  std::string text;
  Index number = 0;
  for (Index offset = wide                      ? 2
                      : start == "\xef\xbb\xbf" ? 3
                                                : 0;
       offset < file.size(); offset += kBatchBytes) {
    std::string more = file.bytes(offset, kBatchBytes);
    if (wide) more = from_utf16(more, big_endian);
    if (more.find('\0') != kNone)
      file.refuse("this is not text in UTF-8 or UTF-16, so it cannot be read as a table");
    std::size_t whole = text.size();
    text += more;
    if (offset + kBatchBytes >= file.size()) {
      if (text.ends_with('\x1a')) text.pop_back();  // the end-of-file mark of DOS
      whole = text.size();
    } else {
      // A carriage return at the very end may be half of a line break.
      const std::size_t last = more.find_last_of("\r\n", more.size() - (more.ends_with('\r') ? 2 : 1));
      whole = last == kNone ? 0 : whole + last + 1;
    }
    visit(filled_lines(std::string_view(text).substr(0, whole), number));
    text.erase(0, whole);
  }
  file.check_unchanged();
}

char separator_of(std::string_view line) {
  std::string bare;  // with a digit for each quoted character
  bool quoted = false;
  for (const char c : line) {
    quoted ^= c == '"';
    bare += quoted || c == '"' ? '0' : c;
  }
  if (bare.find(';') != kNone) return ';';
  // Blanks that no comma explains.
  bool gap = false, tab = false;
  const std::string_view inner = trim(bare);
  for (std::size_t start = inner.find_first_of(" \t"); start != kNone;) {
    const std::size_t end = inner.find_first_not_of(" \t", start);
    if (inner[start - 1] != ',' && inner[end] != ',') {
      gap = true;
      tab |= inner.substr(start, end - start).find('\t') != kNone;
    }
    start = inner.find_first_of(" \t", end);
  }
  if (gap) return tab ? '\t' : ' ';
  return inner.find(',') != kNone ? ',' : ' ';
}

void Cells::split(std::string_view line, char separator) {
  texts.clear();
  indent = 0;
  const auto separates = [=](char c) { return c == separator || (separator == ' ' && c == '\t'); };
  for (std::size_t start = 0, end = 0; start < line.size(); start = ++end) {
    for (bool quoted = false; end < line.size() && (quoted || !separates(line[end])); ++end)
      quoted ^= line[end] == '"';
    if (separator == ' ' && end == start) continue;
    const std::string_view cell = unpadded(line.substr(start, end - start));
    if (cell.empty() && texts.empty()) {
      ++indent;
    } else {
      texts.push_back(cell);
    }
  }
  while (!texts.empty() && texts.back().empty()) texts.pop_back();
}

std::optional<double> parse_cell(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size()) return value;

  std::string plain = lowercase(text);
  if (plain == "true" || plain == "false") return plain == "true" ? 1 : 0;
  for (std::size_t at = 0; (at = plain.find(kMinus, at)) != kNone;) plain.replace(at, kMinus.size(), 1, '-');
  ungroup(plain);
  std::ranges::replace(plain, ',', '.');
  std::ranges::replace(plain, 'd', 'e');
  return parse_number(plain);
}

bool looks_like_value(std::string_view text) {
  const std::size_t first = text.find_first_not_of("+-.,$(");
  const bool digits = first != kNone && is_digit(text[first]);
  // "2024 survey" is a title, but "1.5x" is a slip.
  const bool worded = text.find(' ') != kNone && std::ranges::count_if(text, is_digit) * 2 < std::ssize(text);
  return (digits && !worded) || marks_missing(text) || parse_cell(text);
}

}  // namespace gridsolve
