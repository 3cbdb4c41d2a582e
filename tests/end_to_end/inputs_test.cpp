// Problems at the limits of what a run can take in.

#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

using testing::HasSubstr;

TEST(Inputs, TooSmallOrLargeToSquareAreRefusedAndTheRestSolved) {
  const Sandbox box;
  const auto run = [&](const std::string& value) {
    return box.gridsolve("run --size 9 -o a.h5 --force --set boundary.top.value=" + value);
  };
  for (const char* value : {"1e-200", "1e200", "1e-50 --precision float32", "1e50 --precision float32"}) {
    const Finished refused = run(value);
    EXPECT_EQ(refused.status, 2) << refused;
    EXPECT_THAT(refused.err, HasSubstr("change the unit of u"));
  }
  for (const char* value : {"1e-130", "1e130"}) {
    ASSERT_EQ(run(value).status, 0) << value;
    EXPECT_NEAR(box.dataset("a.h5")[40] / std::stod(value), 0.25, 1e-6);
  }
}

TEST(Inputs, ThatChangeDuringARunDoNotCostItsField) {
  const Sandbox box;
  ASSERT_EQ(box.gridsolve("run --size 40 -o source.h5").status, 0);
  box.write("c.yaml", "boundary: {all: {value: 1}}\nequation: {source: {file: source.h5}}");
  const pid_t process = box.start(
      "exec gridsolve run c.yaml -o a.h5 --method jacobi --sweeps 1e12 --threads 1 --checkpoint-seconds "
      "0.01");
  for (int wait = 0; wait < 20000 && !box.exists("a.h5"); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  box.write("source.h5", "overwritten");
  kill(process, SIGTERM);
  const Finished stopped = box.wait(process);
  EXPECT_EQ(stopped.status, 128 + SIGTERM) << stopped;
  EXPECT_THAT(stopped.out, HasSubstr("was changed while the run was using it"));
  EXPECT_TRUE(box.has("a.h5", "u"));
}

}  // namespace
}  // namespace gridsolve
