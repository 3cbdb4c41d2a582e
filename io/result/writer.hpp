// Writes a result file, part by part.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "io/hdf5/handle.hpp"
#include "solvers/problem.hpp"
#include "solvers/solve.hpp"

namespace gridsolve {

enum class Element { kFloat64, kFloat32, kInt32 };

// Every member throws MachineError, with the system's reason, if the disk fails.
class ResultWriter {
 public:
  ResultWriter(const std::filesystem::path& path, const Grid& grid);

  // Streams a field to /NAME, with /y and /x as its scales and a link to it under /VTKHDF.
  void field(const std::string& name, const FieldReader& values, Element element);
  void history(std::span<const Check> checks);
  // Makes the group if need be.
  void attributes(const std::string& group, const Facts& facts);
  // The file is whole only once this returns.
  void close();

 private:
  void describe_grid();

  Grid grid_;
  Handle file_;
};

}  // namespace gridsolve
