// What Linux says of this process's memory.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gridsolve {

struct MemoryRoom {
  double bytes;
  std::string limit;   // what sets it, such as "the address-space limit"
  bool shared = true;  // with the other processes of the job
};

// How much more this process can take: the least that the machine, its cgroups and its resource limits leave.
// `root` holds proc and sys.
MemoryRoom memory_room(const std::filesystem::path& root = "/");

std::optional<double> peak_memory_bytes();

}  // namespace gridsolve
