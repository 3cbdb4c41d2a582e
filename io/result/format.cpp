#include "io/result/format.hpp"

#include <fmt/core.h>

#include "io/hdf5/read.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {

Handle open_result(const std::filesystem::path& path) {
  Handle file = open_hdf5(path);
  Facts root = read_attributes(file, "/");
  const auto* version = std::get_if<std::int64_t>(&root["format_version"]);
  if (version == nullptr || *version < 1) {
    throw InputError(path.string() + ": not a gridsolve result: it has no format_version");
  }
  if (*version > kFormatVersion) {
    throw InputError(
        fmt::format("{}: its format_version is {}, from a newer gridsolve; this one reads up to {}",
                    path.string(), *version, kFormatVersion));
  }
  return file;
}

}  // namespace gridsolve
