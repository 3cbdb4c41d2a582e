#include "io/files/fingerprint.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <zlib.h>

#include "io/files/descriptor.hpp"
#include "solvers/errors.hpp"
#include "solvers/system.hpp"

namespace gridsolve {

std::string fingerprint(const std::filesystem::path& path) {
  constexpr Index kPiece = 1 << 18;
  const auto unreadable = [&] { return InputError(path.string() + ": cannot be read to its end"); };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const Index size = lseek(file, 0, SEEK_END);
  if (size < 0) throw unreadable();
  const auto length = [&](Index piece) { return lesser(kPiece, size - piece * kPiece); };

  std::vector<uLong> sums(ceil_div(size, kPiece));
  parallel_for(std::ssize(sums), [&](Index piece) {
    static thread_local std::vector<Bytef> bytes(kPiece);
    if (pread(file, bytes.data(), length(piece), piece * kPiece) != length(piece)) throw unreadable();
    sums[piece] = crc32_z(0, bytes.data(), length(piece));
  });
  uLong sum = 0;
  for (Index piece = 0; piece < std::ssize(sums); ++piece)
    sum = crc32_combine(sum, sums[piece], length(piece));
  return fmt::format("{} bytes, crc32 {:08x}", size, sum);
}

}  // namespace gridsolve
