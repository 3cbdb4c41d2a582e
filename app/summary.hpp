#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "app/report.hpp"

namespace gridsolve {

// What a run prints at its end.
std::string summary_of(const Report& report, std::span<const std::filesystem::path> files);

}  // namespace gridsolve
