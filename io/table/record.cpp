#include "io/table/record.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "io/hdf5/read.hpp"
#include "io/result/format.hpp"

namespace gridsolve {
namespace {

constexpr const char* kLeadingColumns[] = {"file",          "rank",    "status",    "size",       "method",
                                           "precision",     "backend", "layout",    "block",      "threads",
                                           "cuda_threads",  "fuse",    "partition", "iterations", "residual",
                                           "seconds_solve", "glups"};

bool finished(const Record& record) {
  const std::optional<std::string> status = text_in(record.row, "status");
  return status == status_name(Status::kConverged) || status == status_name(Status::kCompleted);
}

std::pair<double, double> size_of(const Record& record) {
  const double nx = number_in(record.row, "nx").value_or(0), ny = number_in(record.row, "ny").value_or(0);
  return {nx * ny, nx};
}

}  // namespace

Record read_record(const std::filesystem::path& path) {
  const Handle file = open_result(path);
  Record record{path, {}, read_attributes(file, "/")};
  record.config = text_in(record.row, "config").value_or("");
  record.row.erase("config");
  record.row["file"] = path.string();
  for (const char* group : {"counters", "machine", "results"}) record.row.merge(read_attributes(file, group));
  for (const auto& [group, prefix] :
       {std::pair{"results/flux", kFluxPrefix}, {"results/probes", kProbePrefix}}) {
    for (auto& [name, value] : read_attributes(file, group)) record.row[std::string(prefix) + name] = value;
  }
  return record;
}

std::vector<std::string> columns_of(std::span<const Record> records) {
  std::set<std::string> names;
  for (const Record& record : records) {
    for (const auto& fact : record.row) names.insert(fact.first);
  }
  std::vector<std::string> columns;
  for (const char* name : kLeadingColumns) {
    if (names.erase(name) > 0) columns.emplace_back(name);
  }
  columns.insert(columns.end(), names.begin(), names.end());
  return columns;
}

void rank(std::vector<Record>& records) {
  std::ranges::stable_sort(records, {}, [](const Record& record) {
    const double seconds = number_in(record.row, "seconds_solve").value_or(INFINITY);
    return std::tuple{size_of(record), !finished(record), seconds};
  });
  Index place = 0;
  for (std::size_t i = 0; i < records.size(); ++i) {
    place = i > 0 && size_of(records[i]) == size_of(records[i - 1]) ? place + 1 : 1;
    if (finished(records[i])) records[i].row["rank"] = place;
  }
}

}  // namespace gridsolve
