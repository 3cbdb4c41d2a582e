#include "solvers/backend.hpp"
#include "solvers/errors.hpp"
#include "solvers/multigrid/executor.hpp"

namespace gridsolve {

void Backend::provide(multigrid::Executors& /*executors*/) {
  throw MachineError("this back end cannot run multigrid's steps");
}

multigrid::Totals Backend::inspect(const Topology& topology, Rect area) {
  using namespace multigrid;
  Executors executors;
  provide(executors);
  return executors.narrow->run(
      {topology, {{Inspect<float>{{}, magnitudes().square_scale}, kAllPoints, area}}}, true);
}

}  // namespace gridsolve
