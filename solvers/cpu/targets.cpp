#include "solvers/cpu/targets.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cctype>

#include "solvers/errors.hpp"

namespace gridsolve::cpu {
namespace {

std::string name_of(std::int64_t id) {
  if (id == HWY_AVX3) return "avx512";
  if (id == HWY_SCALAR || id == HWY_EMU128) return "scalar";
  std::string name = hwy::TargetName(id);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

const std::vector<std::int64_t>& available() {
  static const std::vector<std::int64_t> ids = hwy::SupportedAndGeneratedTargets();
  return ids;
}

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names(available().size());
  std::transform(available().begin(), available().end(), names.begin(), name_of);
  return names;
}

SimdTarget find_simd_target(const std::optional<std::string>& name) {
  for (const std::int64_t id : available()) {
    if (!name || *name == name_of(id)) return {name_of(id), id};
  }
  throw InputError(fmt::format("execution.simd: this processor has no '{}'; it has {}", name.value_or(""),
                               fmt::join(simd_targets(), ", ")));
}

}  // namespace gridsolve::cpu
