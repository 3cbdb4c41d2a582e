// Holds whole multigrid solves against the reference.
#pragma once

#include "solvers/reference/verify.hpp"

namespace gridsolve::reference {

// Every layout and precision, on a uniform, an anisotropic and a stored system of up to `largest` points.
std::vector<Trial> multigrid_combinations(const ExecutionSettings& base, Extent largest, std::uint64_t seed);

// What is wrong, unless a solve with the default stopping rule converges as near to the solution as it
// promises.
std::optional<std::string> multigrid_mismatch(const BackendFactory& make, const Trial& trial);

}  // namespace gridsolve::reference
