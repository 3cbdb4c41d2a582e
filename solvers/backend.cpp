#include "solvers/backend.hpp"

#include "layouts/row_major.hpp"
#include "solvers/cpu/backend.hpp"
#include "solvers/cuda/backend.hpp"
#include "solvers/multigrid/strategy.hpp"

namespace gridsolve {

std::unique_ptr<Backend> make_backend(const System& system, const BackendPlan& plan) {
  return plan.execution.backend == BackendKind::kCuda ? cuda::make_backend(system, plan)
                                                      : cpu::make_backend(system, plan);
}

double backend_bytes(const Topology& topology, const std::optional<Interior>& interior,
                     const BackendPlan& plan) {
  const std::optional<Interior> form = interior_for(interior, plan.execution);
  if (plan.execution.backend == BackendKind::kCpu) {
    const int threads = plan.execution.threads.value_or(omp_get_max_threads());
    return cpu::backend_bytes(topology, form, plan) +
           (plan.multigrid ? multigrid::hierarchy_bytes(topology, form, threads) : 0);
  }
  // The host assembles the system before it is copied to the device.
  return static_cast<double>(topology.extent().count()) * element_bytes(plan.precision) *
         LoadedSystem<float, RowMajor>::array_count(form);
}

}  // namespace gridsolve
