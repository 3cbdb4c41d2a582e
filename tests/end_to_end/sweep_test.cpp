// scripts/sweep.sh, and through it `machine` and scripts/plot.py.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

using testing::HasSubstr;
using testing::Not;

// Its program answers `machine` at once, with no ceilings, unless a test wants the real one.
class Sweep : public testing::Test {
 protected:
  Sweep() {
    box.write(
        "quick",
        "#!/bin/sh\n[ $1 = machine ] || exec gridsolve \"$@\"\necho '{\"ceilings\": [], \"gpus\": []}'\n");
    box.shell("chmod +x quick");
    box.write("a problem.yaml",
              "grid: {nx: 40, ny: 30}\nboundary: {all: {value: x * y}}  # method: multigrid\n");
  }

  Finished sweep(const std::string& arguments, const std::string& program = "./quick") const {
    return box.shell("OMP_NUM_THREADS=1 GRIDSOLVE=" + program + " '" +
                     project_file("scripts/sweep.sh").string() + "' 'a problem.yaml' --out 'a study' " +
                     arguments);
  }

  std::ptrdiff_t runs() const { return std::ranges::count(box.read("a study/summary.csv"), '\n') - 1; }

  const Sandbox box;
  const std::string file = "a study/jacobi_morton_8x8_fuse1.h5";
};

TEST_F(Sweep, RanksChecksAndPlots) {
  const Finished run = sweep("--layouts row-major,morton --blocks 8,16x4 -- --check-every 10", "gridsolve");
  ASSERT_EQ(run.status, 0) << run;
  EXPECT_EQ(runs(), 4);
  EXPECT_THAT(run.out,
              testing::ContainsRegex("^rank .*of_roof.*\n1 .*\n2 .*the fields agree; pairs compared: 3"));
  EXPECT_EQ(box.number(file, "iterations"), 100);
  EXPECT_THAT(box.read("a study/machine.json"), HasSubstr("memory_gb_per_s"));
  if (run.err.find("Python lacks") != std::string::npos)
    GTEST_SKIP() << "no h5py or matplotlib for the plots";
  for (const std::string name : {"field", "convergence", "blocks", "roofline"}) {
    EXPECT_THAT(box.read("a study/" + name + ".png"), testing::StartsWith("\x89PNG")) << name;
  }
}

TEST_F(Sweep, SkipsOnlyWhatIsFinishedWithTheSameSettings) {
  const std::string axes = "--no-plots --layouts morton --blocks 8 ";
  ASSERT_EQ(sweep(axes).status, 0);
  const std::string first = box.read(file);
  EXPECT_THAT(sweep(axes).err, HasSubstr("skipped"));
  EXPECT_TRUE(box.read(file) == first);

  EXPECT_THAT(sweep(axes + "-- --sweeps 7").err, Not(HasSubstr("skipped")));
  EXPECT_EQ(box.number(file, "iterations"), 7);
  EXPECT_TRUE(box.read("a study/superseded/jacobi_morton_8x8_fuse1.h5") == first);

  box.write(file, "damaged");
  EXPECT_EQ(sweep(axes + "-- --sweeps 7").status, 0);
  EXPECT_EQ(box.number(file, "iterations"), 7);
}

TEST_F(Sweep, NoticesAChangedInputFile) {
  box.write("a problem.yaml",
            "boundary: {all: {value: 0}}\nequation: {source: {file: f.csv, first_row: top}}\n");
  for (const char* table : {"1 2\n3 4\n", "1 2\n3 5\n"}) {
    box.write("f.csv", table);
    const Finished run = sweep("--no-plots --layouts morton");
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.err, Not(HasSubstr("skipped")));
  }
}

TEST_F(Sweep, GoesOnPastAFailedRun) {
  const Finished run = sweep("--no-plots --layouts hilbert,morton");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("failed: --layout hilbert"));
  EXPECT_EQ(runs(), 1);
}

TEST_F(Sweep, MakesNoDuplicateRuns) {
  const Finished run = sweep(
      "--no-plots --methods multigrid,jacobi --fuse 1,2 --blocks 8,8x8 --cuda-threads 32x8,64x2 -- --sweeps "
      "2");
  EXPECT_EQ(run.status, 0) << run;
  EXPECT_EQ(runs(), 3);
}

TEST_F(Sweep, KeepsAMethodThatTheConfigChooses) {
  box.write("a problem.yaml", box.read("a problem.yaml") + "solver: {method: multigrid}\n");
  const Finished run = sweep("--no-plots --layouts blocked,morton");
  ASSERT_EQ(run.status, 0) << run;
  EXPECT_EQ(box.text("a study/multigrid_morton_auto.h5", "status"), "converged");
}

TEST_F(Sweep, RefusesBadArgumentsBeforeItWritesAnything) {
  for (const char* arguments :
       {"--layout morton", "--blocks", "--blocks 8, 16", "-- -o a.h5", "-- --sweeps x"}) {
    EXPECT_EQ(sweep(arguments).status, 2) << arguments;
  }
  EXPECT_FALSE(box.exists("a study"));
}

}  // namespace
}  // namespace gridsolve
