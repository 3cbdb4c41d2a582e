#pragma once

#include <filesystem>

#include "io/hdf5/handle.hpp"
#include "solvers/problem.hpp"

namespace gridsolve {

// The /u of a result file, read a piece at a time. Every member throws InputError, starting with the path.
class StoredField {
 public:
  explicit StoredField(const std::filesystem::path& path);

  Extent size() const { return size_; }
  // The size and the proportions of the domain.
  Grid grid() const;
  // From any number of threads at once.
  void read(Rect area, double* values) const;

 private:
  std::filesystem::path path_;
  Handle file_, dataset_;
  Extent size_;
};

}  // namespace gridsolve
