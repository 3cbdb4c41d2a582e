// How to solve, and where. An empty optional leaves the choice to the solver.
#pragma once

#include <optional>
#include <string>

#include "layouts/geometry.hpp"

namespace gridsolve {

enum class Method { kMultigrid, kJacobi, kGaussSeidel, kRedBlack, kSor };
enum class Precision { kFloat64, kFloat32 };
enum class Norm { kResidual, kMaxChange, kMeanChange, kL2Change };

constexpr Index element_bytes(Precision precision) { return precision == Precision::kFloat64 ? 8 : 4; }

struct SolverSettings {
  Method method = Method::kMultigrid;
  std::optional<double> omega = {};  // none: the method's default
  bool optimal_omega = false;        // `omega: auto`
  Precision precision = Precision::kFloat64;
  Norm stop = Norm::kResidual;
  std::optional<double> tolerance = {};
  std::optional<Index> max_iterations = {}, check_every = {}, sweeps = {};
};

enum class BackendKind { kCpu, kCuda };
enum class Partition { kTiles, kStrips };

// These change the time, not the answer.
struct ExecutionSettings {
  BackendKind backend = BackendKind::kCpu;
  std::optional<int> threads = {};
  std::string layout = "blocked";
  std::optional<Extent> block = {};
  std::optional<int> fuse = {};
  Partition partition = Partition::kTiles;
  bool stored_coefficients = false;
  std::optional<std::string> simd = {};
  std::optional<Extent> cuda_threads = {};

  bool operator==(const ExecutionSettings&) const = default;
};

}  // namespace gridsolve
