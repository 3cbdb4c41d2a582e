#include <gmock/gmock.h>

#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

using testing::HasSubstr;

TEST(Verify, PassesOnTheCpu) {
  const Finished verify = Sandbox().gridsolve("verify --quick");
  EXPECT_EQ(verify.status, 0) << verify;
  for (const char* words :
       {"jacobi", "gauss-seidel", "red-black", "sor", "multigrid", "match the reference"}) {
    EXPECT_THAT(verify.out, HasSubstr(words));
  }
}

TEST(Cuda, NeverFallsBackToTheCpu) {
  const Sandbox sandbox;
  for (const std::string command : {"run --size 32", "verify"}) {
    const Finished run = sandbox.shell("CUDA_VISIBLE_DEVICES=-1 gridsolve " + command + " --backend cuda");
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.err, testing::ContainsRegex("built without CUDA|NVIDIA driver|no CUDA device"));
  }
  EXPECT_THAT(sandbox.files(), testing::IsEmpty());
}

}  // namespace
}  // namespace gridsolve
