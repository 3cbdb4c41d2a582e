#pragma once

#include "io/table/record.hpp"

namespace gridsolve {

// A header and one line a record. Numbers read back exactly, a list is separated by spaces, and what a record
// lacks is an empty cell. No text can pass for a formula or a number.
std::string csv_of(std::span<const Record> records);

}  // namespace gridsolve
