// A table of numbers in text. Whatever could be read in two ways is refused, or left for the grid to confirm.

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "io/fields/array.hpp"
#include "io/fields/cells.hpp"
#include "io/text/words.hpp"
#include "layouts/buffer.hpp"
#include "solvers/system.hpp"

namespace gridsolve {
namespace {

constexpr auto kNone = std::string_view::npos;

class Table final : public Array {
 public:
  explicit Table(Extent size) : values(size.count()), columns(size.nx) { shape = size; }

  void read(Rect area, double* out) const override {
    for (Index y = area.y0; y < area.y1; ++y) {
      out = std::copy_n(&values[y * columns + (columns - shape.nx) + area.x0], area.width(), out);
    }
  }

  Buffer<double> values;
  Index columns;  // one more than the shape has, where the first holds labels
};

// What some cells show of a point, or of a comma, as their last mark.
struct Mark {
  std::string_view example;
  Index line = 0;
  bool decimal = false;  // it cannot always be a thousands separator

  void note(std::string_view cell, std::size_t at, Index number) {
    const std::size_t first = cell.find_first_of("0123456789");
    *this += {cell, number,
              cell.size() != at + 4 || first >= at || at - first > 3 || cell[first] == '0' ||
                  cell.find_first_of("eE") != kNone};
  }

  void operator+=(const Mark& later) {
    if (line == 0) *this = later;
    decimal |= later.decimal;
  }
};

struct Spelling {
  Mark point, comma;
  bool unmarked = false;  // some cell has neither

  void note(std::string_view cell, Index line) {
    std::size_t at = cell.size();
    while (at > 0 && cell[at - 1] != '.' && cell[at - 1] != ',') --at;
    unmarked |= at == 0;
    if (at == 0) return;
    Mark& mark = cell[at - 1] == '.' ? point : comma;
    if (!mark.decimal) mark.note(cell, at - 1, line);
  }

  void operator+=(const Spelling& later) {
    point += later.point;
    comma += later.comma;
    unmarked |= later.unmarked;
  }

  bool whole() const { return point.line == 0 && comma.line == 0; }
};

// Whether values 0 to count - 1 run 0, 1, 2 or 1, 2, 3.
bool counts_up(const double* values, Index count, Index stride) {
  for (Index i = 0; i < count; ++i) {
    if (values[i * stride] != values[0] + i) return false;
  }
  return count > 1 && (values[0] == 0 || values[0] == 1);
}

class TableReader {
 public:
  explicit TableReader(const SourceFile& file)
      : file_(file), text_(read_text(file)), lines_(filled_lines(text_)), rows_(lines_) {
    const auto last = std::ranges::find_if(lines_.rbegin(), lines_.rend(), [](const Line& line) {
      return line.text.find_first_of("0123456789") != kNone ||
             looks_like_value(line.text.substr(0, line.text.find_first_of(" \t,;")));
    });
    if (last == lines_.rend()) file.refuse("the file holds no numbers");
    separator_ = separator_of(last->text);
    Cells last_row;
    last_row.split(last->text, separator_);
    while (!rows_.empty() && is_heading(rows_.front(), last_row)) {
      header_.split(rows_.front().text, separator_);
      rows_ = rows_.subspan(1);
    }
    if (rows_.empty()) file.refuse("the file holds no rows of numbers");
    first_.split(rows_.front().text, separator_);
  }

  std::unique_ptr<Array> read() const {
    const Extent size{first_.count(), std::ssize(rows_)};
    // No cell is shorter than a byte, so a table that claims more has a short row, which is found below.
    if (size.count() > std::ssize(text_)) {
      Cells cells;
      for (const Line& row : rows_) split_row(row, cells);
    }
    auto table = std::make_unique<Table>(size);
    std::vector<Spelling> spellings(size.ny);
    // A header with a blank corner, as pandas and R write it, stands over a column of row labels.
    const bool labelled =
        header_.count() > 0 && header_.count() + 1 == size.nx && header_.indent == first_.indent + 1;
    parallel_for(size.ny, [&](Index y) {
      static thread_local Cells cells;
      split_row(rows_[y], cells);
      for (Index x = 0; x < size.nx; ++x) {
        const auto value = parse_cell(cells.texts[x]);
        if (!value && !(labelled && x == 0)) refuse_cell(rows_[y], cells, x);
        table->values[y * size.nx + x] = value.value_or(y);
        if (value) spellings[y].note(cells.texts[x], rows_[y].number);
      }
    });
    Spelling all;
    for (const Spelling& row : spellings) all += row;
    check_spelling(all);
    const bool numbered = size.nx > 1 && counts_up(table->values.data(), size.ny, size.nx);
    if (labelled && numbered) {
      --table->shape.nx;
    } else if (labelled || (numbered && header_.count() > 0)) {
      table->doubt = "its first column may label the rows; if so, remove it";
    } else {
      table->doubt = doubt_of(*table, spellings[0], all);
    }
    return table;
  }

 private:
  // A line of words, or a title that has a number in it but not the shape of a row.
  bool is_heading(const Line& line, const Cells& row) const {
    Cells cells;
    cells.split(line.text, separator_);
    const auto values = std::ranges::count_if(cells.texts, looks_like_value);
    if (values == 0) return true;
    // pandas heads unnamed columns with their numbers, over a blank corner.
    bool numbers_columns =
        cells.indent == row.indent + 1 && cells.count() + 1 == row.count() && &line != &lines_.back();
    for (Index i = 0; i < cells.count(); ++i) numbers_columns &= cells.texts[i] == std::to_string(i);
    return numbers_columns || (cells.count() != row.count() && values < cells.count() &&
                               (2 * values <= cells.count() ||
                                (cells.count() < row.count() && !looks_like_value(cells.texts[0]))));
  }

  void split_row(const Line& row, Cells& cells) const {
    cells.split(row.text, separator_);
    if (cells.count() == first_.count() && cells.indent == first_.indent && cells.count() > 0) return;
    for (Index x = 0; x < cells.count(); ++x) {
      if (!parse_cell(cells.texts[x])) refuse_cell(row, cells, x);
    }
    const bool shifted = cells.indent != first_.indent;
    file_.refuse(fmt::format(
        "line {} has {} values{}, but line {} has {}{}. Is a cell empty{}?", row.number, cells.count(),
        shifted ? fmt::format(" from column {}", cells.indent + 1) : "", rows_[0].number, first_.count(),
        shifted ? fmt::format(" from column {}", first_.indent + 1) : "",
        separator_ == ',' ? ", or is the comma also a decimal mark or a thousands separator" : ""));
  }

  [[noreturn]] void refuse_cell(const Line& row, const Cells& cells, Index x) const {
    const std::string_view cell = cells.texts[x];
    const bool grouped = looks_like_value(cell) &&
                         std::ranges::count_if(cell, [](char c) { return c == ',' || c == '.'; }) > 1;
    file_.refuse(fmt::format("line {}, column {}: {}{}", row.number, cells.indent + x + 1,
                             cell.empty() ? "the cell is empty" : excerpt(cell) + " is not a number",
                             grouped ? ". Save the table without thousands separators" : ""));
  }

  void check_spelling(const Spelling& all) const {
    const auto& [point, comma, unmarked] = all;
    if (point.line != 0 && comma.line != 0) {
      file_.refuse(
          fmt::format("{} on line {} has a comma and {} on line {} a point. Use one decimal mark, and no "
                      "thousands separators",
                      excerpt(comma.example), comma.line, excerpt(point.example), point.line));
    }
    // Spreadsheets use semicolons where the comma is the decimal mark. A fixed format marks every number.
    const Mark& suspect = separator_ == ';' ? point : comma;
    if (suspect.line == 0 || suspect.decimal || (separator_ == ';' && !unmarked)) return;
    file_.refuse(
        fmt::format("line {}: {} could have a decimal mark or a thousands separator. Save the table with "
                    "commas between cells, decimal points, and no thousands separators",
                    suspect.line, excerpt(suspect.example)));
  }

  std::string doubt_of(const Table& table, const Spelling& first_row, const Spelling& all) const {
    const auto digit_after_comma = [](const Line& row) {
      const std::size_t comma = row.text.find(',');
      return row.text.find_first_of("0123456789", comma) == comma + 1;
    };
    if (separator_ == ',' && table.shape.nx == 2 && all.whole() &&
        std::ranges::all_of(rows_, digit_after_comma)) {
      return "it may be one column with decimal commas; if so, use decimal points";
    }
    if (header_.count() == 0 && first_row.whole() && !all.whole() &&
        counts_up(table.values.data(), table.shape.nx, 1)) {
      return "its first line may be a header that numbers the columns; if so, remove it";
    }
    if (separator_ != ' ' && header_.count() > table.shape.nx)
      return "its header names a column that is empty";
    return {};
  }

  const SourceFile& file_;
  std::string text_;
  std::vector<Line> lines_;
  std::span<const Line> rows_;  // the lines after the headings
  char separator_ = ' ';
  Cells header_, first_;  // the last heading, and the first row
};

}  // namespace

std::unique_ptr<Array> read_table(const SourceFile& file) { return TableReader(file).read(); }

}  // namespace gridsolve
