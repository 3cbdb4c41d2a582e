// What the writer and the readers of a result file agree on. docs/output.md describes the file.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

#include "io/hdf5/handle.hpp"
#include "solvers/solve.hpp"

namespace gridsolve {

inline constexpr std::int64_t kFormatVersion = 1;

// By Status.
inline constexpr std::array<const char*, 4> kStatusNames{"converged", "completed", "not-converged",
                                                         "interrupted"};

inline const char* status_name(Status status) { return kStatusNames[static_cast<int>(status)]; }

// Opens a result file to read. Throws InputError, starting with the path, if it is damaged, was not written
// by gridsolve, or has a newer format.
Handle open_result(const std::filesystem::path& path);

}  // namespace gridsolve
