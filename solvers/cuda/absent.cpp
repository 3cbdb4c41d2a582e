// Stands in for the back end in a build without the CUDA Toolkit.
#include "solvers/cuda/backend.hpp"
#include "solvers/errors.hpp"

namespace gridsolve::cuda {

std::unique_ptr<Backend> make_backend(const System& /*system*/, const BackendPlan& /*plan*/) {
  throw MachineError(
      "this gridsolve was built without CUDA: install the CUDA Toolkit and build again, or use --backend "
      "cpu");
}

void choose_device(int /*index*/) {}

std::vector<Facts> list_gpus() { return {}; }

}  // namespace gridsolve::cuda
