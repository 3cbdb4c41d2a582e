// Records and machines for people to read.
#pragma once

#include "io/table/record.hpp"
#include "solvers/study/machine.hpp"

namespace gridsolve {

// All of one record, by topic.
std::string summary_text(const Record& record);

// One line a record: the settings and the main counters.
std::string table_text(std::span<const Record> records);

std::string machine_text(const Machine& machine);

}  // namespace gridsolve
