// The attributes of a result file, as one flat row.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "solvers/facts.hpp"

namespace gridsolve {

// Names that the user chose follow these, so that they cannot collide with others.
inline constexpr std::string_view kFluxPrefix = "flux.", kProbePrefix = "probes.";

struct Record {
  std::filesystem::path path;
  std::string config;
  Facts row;  // `file`, and the attributes of /, /counters, /machine and /results but for `config`
};

// Throws InputError, starting with the path.
Record read_record(const std::filesystem::path& path);

// The names in any of the rows: the settings and rates first, then the rest in alphabetical order.
std::vector<std::string> columns_of(std::span<const Record> records);

// Sorts by size and then by seconds_solve, and gives each its `rank` among those of its size. Runs that did
// not finish come last, and get none.
void rank(std::vector<Record>& records);

}  // namespace gridsolve
