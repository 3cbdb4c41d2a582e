#include <gtest/gtest.h>

#include "solvers/cuda/backend.hpp"
#include "solvers/reference/verify_multigrid.hpp"

namespace gridsolve::reference {
namespace {

TEST(RealGpu, MatchesTheReference) {
  if (cuda::list_gpus().empty()) GTEST_SKIP() << "there is no GPU, or this build has no CUDA";
  const ExecutionSettings on_cuda{.backend = BackendKind::kCuda};
  for (const Trial& trial : every_combination(on_cuda, {420, 100}, 1)) {
    EXPECT_EQ(mismatch(cuda::make_backend, trial), std::nullopt) << describe(trial);
  }
  for (const Trial& trial : multigrid_combinations(on_cuda, {150, 110}, 2)) {
    EXPECT_EQ(multigrid_mismatch(cuda::make_backend, trial), std::nullopt) << describe(trial);
  }
}

}  // namespace
}  // namespace gridsolve::reference
