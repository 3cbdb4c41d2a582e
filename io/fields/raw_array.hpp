// Numbers that lie side by side in a file.
#pragma once

#include <optional>

#include "io/fields/array.hpp"

namespace gridsolve {

struct Element {
  Index bytes;
  void (*decode)(const std::byte* in, Index count, double* out);  // null for the machine's own double
};

// `kind` is NumPy's letter: b, i, u or f. None for a type that there is no decoder for.
std::optional<Element> element_of(char kind, Index bytes, bool big_endian);

// Rows are read from the file as they are needed. That is slow for an array stored by columns,
// which is held in memory instead, as far as spool_memory() allows.
std::unique_ptr<Array> raw_array(SourceFile file, Index offset, Extent shape, Element element,
                                 bool by_columns);

}  // namespace gridsolve
