#pragma once

#include <filesystem>
#include <string>

namespace gridsolve {

// "1234 bytes, crc32 0a1b2c3d": enough to notice that a file has changed. Throws InputError if it cannot be
// read.
std::string fingerprint(const std::filesystem::path& path);

}  // namespace gridsolve
