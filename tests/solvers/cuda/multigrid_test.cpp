#include "solvers/reference/verify_multigrid.hpp"
#include "tests/solvers/cuda/emulated.hpp"

namespace gridsolve {
namespace {

using CudaMultigrid = Emulated;

TEST_F(CudaMultigrid, SolvesInEveryLayoutAndPrecision) {
  for (const reference::Trial& trial : reference::multigrid_combinations(kOnCuda, {90, 70}, 1)) {
    machine.schedule = emulation::Schedule(trial.seed % 3);
    EXPECT_EQ(reference::multigrid_mismatch(cuda::make_backend, trial), std::nullopt) << describe(trial);
  }
}

}  // namespace
}  // namespace gridsolve
