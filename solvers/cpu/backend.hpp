// The OpenMP back end.
#pragma once

#include "solvers/backend.hpp"
#include "solvers/cpu/targets.hpp"

namespace gridsolve::cpu {

std::unique_ptr<Backend> make_backend(const System& system, const BackendPlan& plan);

double backend_bytes(const Topology& topology, const std::optional<Interior>& interior,
                     const BackendPlan& plan);

}  // namespace gridsolve::cpu
