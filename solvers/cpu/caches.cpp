#include "solvers/cpu/caches.hpp"

#include <fmt/core.h>

#include <bit>
#include <fstream>

namespace gridsolve::cpu {
namespace {

// Not from sysconf, which adds up the L3s of a whole AMD socket and knows nothing on Arm.
Caches read_caches() {
  Caches found;
  for (int index = 0;; ++index) {
    const auto open = [&](const char* name) {
      return std::ifstream(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/{}", index, name));
    };
    Index level = 0, kibibytes = 0;
    std::string type;
    if (!(open("level") >> level && open("size") >> kibibytes && open("type") >> type)) return found;
    if (type == "Instruction" || level > 3) continue;
    (level == 1 ? found.l1 : level == 2 ? found.l2 : found.l3) = kibibytes << 10;
    if (level < 3) continue;
    Index sharers = 0;
    std::ifstream mask = open("shared_cpu_map");
    for (unsigned word = 0; mask >> std::hex >> word; mask.ignore()) sharers += std::popcount(word);
    found.l3_sharers = greater(sharers, 1);
  }
}

}  // namespace

const Caches& caches() {
  static const Caches sizes = read_caches();
  return sizes;
}

}  // namespace gridsolve::cpu
