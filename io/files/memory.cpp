#include "io/files/memory.hpp"

#include <sys/resource.h>

#include <fstream>
#include <limits>

#include "io/text/number.hpp"

namespace gridsolve {
namespace {

namespace fs = std::filesystem;

// The number that follows `key` in a file of words, or else the file's first.
std::optional<double> figure(const fs::path& file, const std::string& key = "") {
  std::ifstream stream(file);
  std::string word;
  while (word != key && stream >> word) continue;
  return stream >> word ? parse_number(word) : std::nullopt;
}

std::optional<double> kilobytes(const fs::path& file, const std::string& key) {
  const auto value = figure(file, key);
  return value ? std::optional(*value * 1024) : std::nullopt;
}

struct CgroupFiles {
  const char *marker, *mount, *limit, *usage, *active_cache, *inactive_cache;
};

constexpr CgroupFiles kCgroupVersions[] = {
    {"0::/", "sys/fs/cgroup", "memory.max", "memory.current", "active_file", "inactive_file"},
    {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file", "total_inactive_file"}};

// Cached files count as used, but give way.
std::optional<double> room_in(const fs::path& group, const CgroupFiles& files) {
  const auto limit = figure(group / files.limit);
  if (!limit) return std::nullopt;
  return *limit - figure(group / files.usage).value_or(0) +
         figure(group / "memory.stat", files.active_cache).value_or(0) +
         figure(group / "memory.stat", files.inactive_cache).value_or(0);
}

std::optional<double> room_under(int resource, std::optional<double> used) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return static_cast<double>(limit.rlim_cur) - used.value_or(0);
}

}  // namespace

MemoryRoom memory_room(const fs::path& root) {
  MemoryRoom room{std::numeric_limits<double>::infinity(), "this machine"};
  const auto bound = [&](std::optional<double> bytes, const char* limit, bool shared = true) {
    if (bytes && *bytes < room.bytes) room = {std::max(*bytes, 0.0), limit, shared};
  };
  bound(kilobytes(root / "proc/meminfo", "MemAvailable:"), "this machine");
  const fs::path status = root / "proc/self/status";
  bound(room_under(RLIMIT_AS, kilobytes(status, "VmSize:")), "the address-space limit (ulimit -v)", false);
  bound(room_under(RLIMIT_DATA, kilobytes(status, "VmData:")), "the data limit (ulimit -d)", false);

  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    for (const CgroupFiles& files : kCgroupVersions) {
      const std::string_view marker = files.marker;
      const std::size_t at = line.find(marker);
      if (at == std::string::npos) continue;
      // A group's ancestors limit it too.
      fs::path group = root / files.mount;
      bound(room_in(group, files), "the cgroup limit");
      for (const fs::path& part : fs::path(line.substr(at + marker.size()))) {
        bound(room_in(group /= part, files), "the cgroup limit");
      }
    }
  }
  return room;
}

std::optional<double> peak_memory_bytes() { return kilobytes("/proc/self/status", "VmHWM:"); }

}  // namespace gridsolve
