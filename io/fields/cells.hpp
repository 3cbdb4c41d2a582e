// The lines and cells of a text table, however it was saved.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/fields/source_file.hpp"

namespace gridsolve {

struct Line {
  Index number;  // from 1
  std::string_view text;
};

// Visits the lines that have something in them, comments aside, as UTF-8 and about a megabyte at a time. They
// last for that visit only. Refuses a file that is not text.
void for_each_batch_of_lines(const SourceFile& file, const std::function<void(std::span<const Line>)>& visit);

// Guesses from a line of numbers: a semicolon, a tab, a comma, or a space for any run of blanks.
char separator_of(std::string_view line);

// A line's cells without their quotes and padding, from the first that is filled to the last.
struct Cells {
  std::vector<std::string_view> texts;
  Index indent = 0;  // the empty ones before them

  void split(std::string_view line, char separator);
  Index count() const { return std::ssize(texts); }
};

// Also reads a decimal comma, unmistakable thousands separators, a typographic minus, Fortran's 1D3, and TRUE
// and FALSE.
std::optional<double> parse_cell(std::string_view text);

// Whether a cell was meant as a value, even if it is mistyped or stands for a missing one.
bool looks_like_value(std::string_view text);

}  // namespace gridsolve
