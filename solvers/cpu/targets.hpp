// The instruction sets that kernels are compiled for, and the choice among them at run time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gridsolve::cpu {

struct SimdTarget {
  std::string name;
  std::int64_t id;  // Highway's bit for it
};

// The names of those that this processor runs, best first. The last is "scalar".
std::vector<std::string> simd_targets();

// The one of that name, or the best. Throws InputError if this processor lacks it.
SimdTarget find_simd_target(const std::optional<std::string>& name);

}  // namespace gridsolve::cpu
