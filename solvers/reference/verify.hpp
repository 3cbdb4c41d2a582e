// Holds a back end's relaxation against the reference.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "solvers/backend.hpp"

namespace gridsolve::reference {

using BackendFactory = std::function<std::unique_ptr<Backend>(const System&, const BackendPlan&)>;

// Some sweeps of a RandomSystem.
struct Trial {
  Topology topology;
  Form form = Form::kLaplace;
  std::uint64_t seed = 1;
  BackendPlan plan = {};
  Index sweeps = 1, check_every = 0;
  Norm norm = Norm::kResidual;
};

// The whole iterate, dense and row-major.
std::vector<double> field_of(const Backend& backend, const System& system);

std::string method_of(const Trial& trial);
std::string describe(const Trial& trial);

// The first difference from the reference, if there is one. Fields must have the same bits, after an undo
// too, and norms must agree to rounding.
std::optional<std::string> mismatch(const BackendFactory& make, const Trial& trial);

// Every layout, order, precision and form, unfused and at two depths. The grid (up to `largest`), its
// periodicity, the block, the threads and the checks are drawn from the seed. `base` gives what is left.
std::vector<Trial> every_combination(const ExecutionSettings& base, Extent largest, std::uint64_t seed);

}  // namespace gridsolve::reference
