// A table of numbers in text. Whatever could be read in two ways is refused, or left for the grid to confirm.

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "io/fields/array.hpp"
#include "io/fields/cells.hpp"
#include "io/text/words.hpp"
#include "solvers/spool.hpp"
#include "solvers/system.hpp"

namespace gridsolve {
namespace {

constexpr auto kNone = std::string_view::npos;

class Table final : public Array {
 public:
  void read(Rect area, double* out) const override {
    for (Index y = area.y0; y < area.y1; ++y, out += area.width()) {
      values.read(y * columns + (columns - shape.nx) + area.x0, std::span(out, area.width()));
    }
  }

  // Whether so many values, from the first and `stride` apart, run 0, 1, 2 or 1, 2, 3.
  bool counts_up(Index count, Index stride) const {
    for (Index i = 0; i < count; ++i) {
      if (values[i * stride] != values[0] + i) return false;
    }
    return count > 1 && (values[0] == 0 || values[0] == 1);
  }

  Spool<double> values;
  Index columns = 0;  // one more than the shape has, where the first holds labels
};

// What some cells show of a point, or of a comma, as their last mark.
struct Mark {
  std::string example;
  Index line = 0;
  bool decimal = false;  // it cannot always be a thousands separator

  void note(std::string_view cell, std::size_t at, Index number) {
    const std::size_t first = cell.find_first_of("0123456789");
    if (line == 0) example = cell, line = number;
    decimal |= cell.size() != at + 4 || first >= at || at - first > 3 || cell[first] == '0' ||
               cell.find_first_of("eE") != kNone;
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

// Where a row's cells lie.
struct Shape {
  Index count = 0, indent = 0;

  Shape() = default;
  explicit Shape(const Cells& cells) : count(cells.count()), indent(cells.indent) {}
};

class TableReader {
 public:
  // The last line of numbers is the surest guide to the others, so a first reading looks for that.
  explicit TableReader(const SourceFile& file) : file_(file) {
    std::string last_row;
    for_each_batch_of_lines(file, [&](std::span<const Line> lines) {
      const auto last = std::find_if(lines.rbegin(), lines.rend(), [](const Line& line) {
        return line.text.find_first_of("0123456789") != kNone ||
               looks_like_value(line.text.substr(0, line.text.find_first_of(" \t,;")));
      });
      if (last != lines.rend()) last_row = last->text;
      if (!lines.empty()) last_line_ = lines.back().number;
      lines_ += std::ssize(lines);
    });
    if (last_row.empty()) file.refuse("the file holds no numbers");
    separator_ = separator_of(last_row);
    last_ = shape_of(last_row);
  }

  std::unique_ptr<Array> read() && {
    for_each_batch_of_lines(file_, [&](std::span<const Line> lines) {
      for (; first_line_ == 0 && !lines.empty() && is_heading(lines.front());
           lines = lines.subspan(1), --lines_) {
        header_ = shape_of(lines.front().text);
      }
      if (first_line_ == 0 && !lines.empty()) start_table(lines.front());
      add_rows(lines);
    });
    if (first_line_ == 0) file_.refuse("the file holds no rows of numbers");
    check_spelling();
    const bool numbered = first_.count > 1 && table_->counts_up(table_->shape.ny, first_.count);
    if (labelled() && numbered) {
      --table_->shape.nx;
    } else if (labelled() || (numbered && header_.count > 0)) {
      table_->doubt = "its first column may label the rows; if so, remove it";
    } else {
      table_->doubt = doubt();
    }
    return std::move(table_);
  }

 private:
  Shape shape_of(std::string_view line) const {
    Cells cells;
    cells.split(line, separator_);
    return Shape(cells);
  }

  // A header with a blank corner, as pandas and R write it, stands over a column of row labels.
  bool labelled() const {
    return header_.count > 0 && header_.count + 1 == first_.count && header_.indent == first_.indent + 1;
  }

  void start_table(const Line& row) {
    first_line_ = row.number;
    first_ = shape_of(row.text);
    table_->shape.nx = table_->columns = first_.count;
    // No cell is shorter than a byte, so a table that claims more has a short row, which will be refused.
    if (first_.count * lines_ <= file_.size()) table_->values.reserve(first_.count * lines_);
  }

  struct Rows {
    std::vector<double> values;
    Spelling spelling;
    bool first_whole = false;
  };

  void add_rows(std::span<const Line> rows) {
    constexpr Index kCellsATask = 1024;
    const Index step = ceil_div(kCellsATask, greater(first_.count, 1)), top = table_->shape.ny;
    const auto parse = [&](Index i) {
      return parse_rows(rows.subspan(i * step, lesser(step, std::ssize(rows) - i * step)), top + i * step);
    };
    parallel_in_order(ceil_div(std::ssize(rows), step), parse, [&](const Rows& parsed) {
      if (table_->values.size() == 0) first_row_whole_ = parsed.first_whole;
      table_->values.append(parsed.values);
      spelling_ += parsed.spelling;
    });
    table_->shape.ny += std::ssize(rows);
    digits_follow_commas_ = digits_follow_commas_ && std::ranges::all_of(rows, [](const Line& row) {
                              const std::size_t comma = row.text.find(',');
                              return row.text.find_first_of("0123456789", comma) == comma + 1;
                            });
  }

  // The first of them is row y.
  Rows parse_rows(std::span<const Line> rows, Index y) const {
    static thread_local Cells cells;
    Rows parsed;
    parsed.values.reserve(rows.size() * first_.count);
    for (const Line& row : rows) {
      split_row(row, cells);
      for (Index x = 0; x < first_.count; ++x) {
        const auto value = parse_cell(cells.texts[x]);
        if (!value && !(labelled() && x == 0)) refuse_cell(row, cells, x);
        parsed.values.push_back(value.value_or(y));
        if (value) parsed.spelling.note(cells.texts[x], row.number);
      }
      if (y++ == 0) parsed.first_whole = parsed.spelling.whole();
    }
    return parsed;
  }

  // A line of words, or a title that has a number in it but not the shape of a row.
  bool is_heading(const Line& line) const {
    Cells cells;
    cells.split(line.text, separator_);
    const auto values = std::ranges::count_if(cells.texts, looks_like_value);
    if (values == 0) return true;
    // pandas heads unnamed columns with their numbers, over a blank corner.
    bool numbers_columns =
        cells.indent == last_.indent + 1 && cells.count() + 1 == last_.count && line.number != last_line_;
    for (Index i = 0; i < cells.count(); ++i) numbers_columns &= cells.texts[i] == std::to_string(i);
    return numbers_columns || (cells.count() != last_.count && values < cells.count() &&
                               (2 * values <= cells.count() ||
                                (cells.count() < last_.count && !looks_like_value(cells.texts[0]))));
  }

  void split_row(const Line& row, Cells& cells) const {
    cells.split(row.text, separator_);
    if (cells.count() == first_.count && cells.indent == first_.indent && cells.count() > 0) return;
    for (Index x = 0; x < cells.count(); ++x) {
      if (!parse_cell(cells.texts[x])) refuse_cell(row, cells, x);
    }
    const bool shifted = cells.indent != first_.indent;
    file_.refuse(fmt::format(
        "line {} has {} values{}, but line {} has {}{}. Is a cell empty{}?", row.number, cells.count(),
        shifted ? fmt::format(" from column {}", cells.indent + 1) : "", first_line_, first_.count,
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

  void check_spelling() const {
    const auto& [point, comma, unmarked] = spelling_;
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

  std::string doubt() const {
    if (separator_ == ',' && first_.count == 2 && spelling_.whole() && digits_follow_commas_) {
      return "it may be one column with decimal commas; if so, use decimal points";
    }
    if (header_.count == 0 && first_row_whole_ && !spelling_.whole() && table_->counts_up(first_.count, 1)) {
      return "its first line may be a header that numbers the columns; if so, remove it";
    }
    if (separator_ != ' ' && header_.count > first_.count) return "its header names a column that is empty";
    return {};
  }

  const SourceFile& file_;
  char separator_ = ' ';
  Shape header_, first_, last_;           // the last heading, and the first and last rows
  Index first_line_ = 0, last_line_ = 0;  // the numbers of the first row and of the file's last line
  Index lines_ = 0;                       // without the headings found so far
  std::unique_ptr<Table> table_ = std::make_unique<Table>();
  Spelling spelling_;
  bool first_row_whole_ = false, digits_follow_commas_ = true;
};

}  // namespace

std::unique_ptr<Array> read_table(const SourceFile& file) { return TableReader(file).read(); }

}  // namespace gridsolve
