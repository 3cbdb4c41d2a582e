#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gridsolve {

struct InspectOptions {
  std::vector<std::filesystem::path> files;
  std::string format = "text";
  std::optional<std::filesystem::path> png, machine;
  bool rank = false, compare = false, force = false;
};

// Prints a summary of one file or a table of many. A file that cannot be read is reported, and the rest are
// still shown. Returns the exit status.
int inspect_command(const InspectOptions& options);

}  // namespace gridsolve
