// A result file, opened to carry on from.
#pragma once

#include <filesystem>
#include <string>

#include "io/hdf5/handle.hpp"
#include "solvers/solve.hpp"

namespace gridsolve {

// Every member throws InputError, starting with the path, for a file that cannot be resumed.
class Checkpoint {
 public:
  explicit Checkpoint(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  const std::string& config() const { return config_; }
  // The fingerprint of each input file, by the key that names it.
  const Facts& inputs() const { return inputs_; }
  // The status, the iterations and the history.
  const Outcome& outcome() const { return outcome_; }

  // Makes /u the back end's iterate. Inactive points, which are NaN there, stay as they are.
  void restore(Extent grid, const FieldReader& read, const FieldWriter& write) const;

 private:
  [[noreturn]] void refuse(const std::string& why) const;
  void read_history();

  std::filesystem::path path_;
  Handle file_;
  std::string config_;
  Facts inputs_;
  Outcome outcome_;
};

}  // namespace gridsolve
