#include "solvers/spool.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

constexpr Index kPageBytes = 8192, kCachedPages = 127;

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

[[noreturn]] void fail() {
  const std::string reason = std::strerror(errno);
  throw MachineError(fmt::format("cannot keep a scratch file in {}: {}. Set TMPDIR to a folder with room",
                                 temporary_folder(), reason));
}

}  // namespace

struct ScratchFile::Page {
  Index start = -1;
  bool changed = false;
  std::array<std::byte, kPageBytes> bytes;
};

ScratchFile::ScratchFile() : pages_(kCachedPages) {
  std::string name = temporary_folder() + "/gridsolve-XXXXXX";
  descriptor_ = mkstemp(name.data());
  if (descriptor_ < 0) fail();
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::read(Index offset, std::span<std::byte> bytes) {
  const std::lock_guard lock(mutex_);
  for (Index done = 0, count = 0; done < std::ssize(bytes); done += count) {
    const std::span page = cached(offset + done, false);
    count = lesser(std::ssize(page), std::ssize(bytes) - done);
    std::copy_n(page.begin(), count, &bytes[done]);
  }
}

void ScratchFile::write(Index offset, std::span<const std::byte> bytes) {
  const std::lock_guard lock(mutex_);
  for (Index done = 0, count = 0; done < std::ssize(bytes); done += count) {
    const std::span page = cached(offset + done, true);
    count = lesser(std::ssize(page), std::ssize(bytes) - done);
    std::copy_n(&bytes[done], count, page.begin());
  }
}

std::span<std::byte> ScratchFile::cached(Index offset, bool to_change) {
  Page& page = pages_[offset / kPageBytes % kCachedPages];
  if (const Index start = offset - offset % kPageBytes; page.start != start) {
    errno = ENOSPC;  // a short write sets none
    if (page.changed && pwrite(descriptor_, page.bytes.data(), kPageBytes, page.start) != kPageBytes) fail();
    const Index found = pread(descriptor_, page.bytes.data(), kPageBytes, start);
    if (found < 0) fail();
    std::fill(page.bytes.begin() + found, page.bytes.end(), std::byte{});
    page.start = start;
    page.changed = false;
  }
  page.changed |= to_change;
  return std::span(page.bytes).subspan(offset - page.start);
}

}  // namespace gridsolve
