// What each format's reader makes of a file. They throw InputError, starting with the file's path.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/fields/field_file.hpp"
#include "io/fields/source_file.hpp"

namespace gridsolve {

// A 2D array with its rows in the order of the file.
class Array {
 public:
  virtual ~Array() = default;
  // Fills a dense array, from any number of threads at once.
  virtual void read(Rect area, double* out) const = 0;

  Extent shape;
  // Why the file might be meant to have another shape, if it might. The grid's size then has to confirm it.
  std::string doubt;
  std::string note;  // for the summary
};

// The shape of an array with these dimensions, slowest first. A list is one row, and spare dimensions of 1
// go.
Extent shape_from(std::vector<Index> dimensions, const SourceFile& file);

std::unique_ptr<Array> read_hdf5_array(SourceFile file, const std::string& dataset);
std::unique_ptr<Array> read_npy(SourceFile file);
std::unique_ptr<Array> read_table(const SourceFile& file);
std::unique_ptr<Array> read_png(const SourceFile& file, const FieldFile& keys);

}  // namespace gridsolve
