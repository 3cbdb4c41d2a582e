#pragma once

#include "io/table/record.hpp"
#include "solvers/study/machine.hpp"

namespace gridsolve {

// A list with one flat object a record. A number that is not finite becomes null.
std::string json_of(std::span<const Record> records);

std::string json_of(const Machine& machine);

// Reads what json_of wrote. Throws InputError, starting with the path.
Machine read_machine(const std::filesystem::path& path);

}  // namespace gridsolve
