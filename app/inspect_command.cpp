#include "app/inspect_command.hpp"

#include <fmt/core.h>

#include "app/console.hpp"
#include "io/files/output_file.hpp"
#include "io/picture/picture.hpp"
#include "io/table/agreement.hpp"
#include "io/table/csv.hpp"
#include "io/table/json.hpp"
#include "io/table/stored_field.hpp"
#include "io/table/text.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

constexpr int kFieldsDiffer = 1, kUnreadable = 2;

void draw(const InspectOptions& options, const std::filesystem::path& png) {
  if (options.files.size() > 1) throw InputError("--png draws one file, and several were given");
  if (same_file(png, options.files.front())) throw InputError("--png names the file that it is to draw");
  const StoredField field(options.files.front());
  OutputFile picture(png, options.force ? Existing::kReplace : Existing::kRefuse);
  picture.write(draw_png(field.grid(), [&](Rect area, double* values) { field.read(area, values); }));
}

void add_roofline(std::vector<Record>& records, const std::filesystem::path& path) {
  const Machine machine = read_machine(path);
  bool placed = false;
  for (Record& record : records) {
    record.row.merge(place_on_roofline(record.row, machine));
    placed = placed || record.row.contains("bound");
  }
  if (!placed)
    print_warning(path.string() + " has no ceilings for the hardware and method of any of these runs");
}

std::string formatted(const InspectOptions& options, const std::vector<Record>& records) {
  if (options.format == "csv") return csv_of(records);
  if (options.format == "json") return json_of(records);
  return options.files.size() == 1 && !options.rank ? summary_text(records.front()) : table_text(records);
}

bool fields_agree(const InspectOptions& options, const std::vector<Record>& records) {
  const Agreement agreement = check_agreement(records);
  for (const std::string& fault : agreement.faults) print_error(fault);
  if (agreement.without_field > 0)
    print_warning("runs without /u were compared by their min, max, mean and probes");
  if (agreement.faults.empty() && options.format == "text") {
    print_result(agreement.compared == 0
                     ? "no two runs are of the same problem, so there were no fields to compare\n"
                     : fmt::format("the fields agree; pairs compared: {}\n", agreement.compared));
  }
  return agreement.faults.empty();
}

}  // namespace

int inspect_command(const InspectOptions& options) {
  if (options.png) draw(options, *options.png);
  std::vector<Record> records;
  for (const std::filesystem::path& file : options.files) {
    try {
      records.push_back(read_record(file));
    } catch (const InputError& error) {
      print_error(error.what());
    }
  }
  if (records.empty()) return kUnreadable;
  if (options.machine) add_roofline(records, *options.machine);
  if (options.rank) rank(records);
  print_data(formatted(options, records));
  if (options.compare && !fields_agree(options, records)) return kFieldsDiffer;
  return records.size() < options.files.size() ? kUnreadable : 0;
}

}  // namespace gridsolve
