// The real binary under mpirun.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kWall = R"yaml(
grid: {nx: 61, ny: 331}
equation: {conductivity: "1 + x + 3 * (y > 2)", source: "sin(9 * y)"}
boundary: {left: periodic, right: periodic, bottom: {value: 1}, top: {convection: {h: 5, ambient: 0}}}
regions:
  - {name: pipe, where: "(x-0.5)^2 + (y-2.7)^2 < 0.05", value: 3}
  - {name: hole, where: "abs(x-0.3) < 0.1 && abs(y-1.8) < 1", inactive: true}
probes: {middle: [0.9, 2.7]}
)yaml";

int occurrences(const std::string& text, const std::string& word) {
  int count = 0;
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

class Mpirun : public testing::Test, public Sandbox {
 protected:
  void SetUp() override {
    if (GRIDSOLVE_MPI == 0) GTEST_SKIP() << "this build has no MPI";
    write("wall.yaml", kWall);
  }

  Finished launch(int ranks, const std::string& command) const {
    return shell(
        fmt::format("exec '{}' {} {}", project_file("tests/solvers/mpi/launch.sh").string(), ranks, command));
  }

  Finished run(int ranks, const std::string& arguments) const {
    return launch(ranks, "gridsolve run " + arguments);
  }

  // Each rank runs a shell script, in which $R is its number.
  Finished script(int ranks, const std::string& text) const {
    write("rank.sh", "R=$OMPI_COMM_WORLD_RANK\n" + text);
    return launch(ranks, "sh rank.sh");
  }

  // Bytes are compared, as holes are NaN.
  bool same_bits(const std::string& a, const std::string& b, const std::string& name = "u") const {
    const std::vector<double> first = dataset(a, name), second = dataset(b, name);
    return first.size() == second.size() && std::memcmp(first.data(), second.data(), 8 * first.size()) == 0;
  }

  void expect_one_error(const Finished& run, int status, const std::string& cause) const {
    EXPECT_EQ(run.status, status) << run;
    EXPECT_EQ(occurrences(run.err, "gridsolve:"), 1) << run;
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_THAT(run.out, IsEmpty());
  }
};

TEST_F(Mpirun, WritesTheFileOfOneProcessAndPrintsOnce) {
  for (const auto& [ranks, method] :
       {std::pair{1, "jacobi"}, {2, "gauss-seidel"}, {3, "sor"}, {4, "jacobi"}, {6, "red-black"}}) {
    const std::string arguments =
        fmt::format("wall.yaml --method {} --sweeps 70 --set 'output.extra=[flux]' --force -o ", method);
    ASSERT_EQ(gridsolve("run " + arguments + "alone.h5").status, 0);
    const Finished spread = run(ranks, arguments + "spread.h5");
    ASSERT_EQ(spread.status, 0) << spread;
    EXPECT_EQ(occurrences(spread.out, "spread.h5"), 1) << spread;
    EXPECT_EQ(number("spread.h5", "machine/ranks"), ranks);
    EXPECT_TRUE(same_bits("spread.h5", "alone.h5")) << method;
    EXPECT_TRUE(same_bits("spread.h5", "alone.h5", "flux_y")) << method;
    for (const char* result : {"results/flux/pipe", "results/probes/middle", "counters/updates"}) {
      EXPECT_EQ(number("spread.h5", result), number("alone.h5", result)) << result;
    }
    EXPECT_THAT(files(), ElementsAre("alone.h5", "spread.h5", "wall.yaml"));
  }
}

TEST_F(Mpirun, MultigridCheckpointsAndResumesOnAnotherNumber) {
  ASSERT_EQ(gridsolve("run wall.yaml -o alone.h5").status, 0);
  EXPECT_EQ(run(6, "wall.yaml --max-iterations 3 --checkpoint-seconds 1e-9 -o run.h5").status, 3);
  EXPECT_EQ(text("run.h5", "status"), "not-converged");
  const Finished resumed = run(4, "--resume run.h5 --max-iterations 50");
  ASSERT_EQ(resumed.status, 0) << resumed;
  EXPECT_NEAR(number("run.h5", "iterations"), number("alone.h5", "iterations"), 2);
  EXPECT_NEAR(number("run.h5", "results/probes/middle"), number("alone.h5", "results/probes/middle"), 3e-6);
}

TEST_F(Mpirun, StopsOnASignalToAnyRankAndResumesOnAnotherNumber) {
  const Finished stopped = script(3, R"(
if [ $R = 2 ]; then (until [ -e run.h5 ]; do sleep 0.02; done; kill -TERM $$) & fi
exec gridsolve run wall.yaml --method gauss-seidel --sweeps 1e9 --checkpoint-seconds 0.01 -o run.h5)");
  ASSERT_EQ(stopped.status, 143) << stopped;
  EXPECT_EQ(occurrences(stopped.err, "--resume"), 1) << stopped;
  EXPECT_EQ(text("run.h5", "status"), "interrupted");
  const std::string sweeps = fmt::format("--sweeps {}", number("run.h5", "iterations") + 50);
  ASSERT_EQ(run(2, "--resume run.h5 " + sweeps).status, 0);
  ASSERT_EQ(gridsolve("run wall.yaml --method gauss-seidel -o alone.h5 " + sweeps).status, 0);
  EXPECT_TRUE(same_bits("run.h5", "alone.h5"));
}

TEST_F(Mpirun, AFaultOnAnyRankEndsAllWithOneMessage) {
  expect_one_error(run(3, "wall.yaml --method jacoby"), 2, "jacobi");
  // Only the last two ranks sample these rows.
  expect_one_error(run(4, "wall.yaml --method jacobi --set 'equation.source=sqrt(4-y)'"), 2,
                   "--set: equation.source");
  EXPECT_THAT(files(), ElementsAre("wall.yaml"));
  expect_one_error(run(2, "--size 1e6 --method jacobi"), 1, "the 2 ranks on this node need");
  expect_one_error(script(2, "exec gridsolve run --size 6$R"), 2, "different arguments");
}

// A table, and regions with a part at every third point: each is more than a rank keeps in memory.
TEST_F(Mpirun, KeepsWhatSpansTheWholeGridInScratchFiles) {
  std::mt19937 random(1);
  std::string table;
  for (int p = 1; p <= 1200 * 1200; ++p)
    table += std::string(random() % 5 < 3 ? "1" : "0") + (p % 1200 == 0 ? "\n" : " ");
  write("holes.txt", table);
  write("pores.yaml", R"yaml(
boundary: {left: {value: 1}, right: {value: 0}, bottom: periodic, top: periodic}
regions: [{where: {file: holes.txt, first_row: top}, inactive: true}]
initial: "x * y"
solver: {method: jacobi, sweeps: 3}
)yaml");
  ASSERT_EQ(gridsolve("run pores.yaml -o alone.h5").status, 0);
  const Finished spread = script(3, "TMPDIR=$PWD exec gridsolve run pores.yaml -o spread.h5");
  ASSERT_EQ(spread.status, 0) << spread;
  EXPECT_TRUE(same_bits("spread.h5", "alone.h5"));
  EXPECT_THAT(files(),
              ElementsAre("alone.h5", "holes.txt", "pores.yaml", "rank.sh", "spread.h5", "wall.yaml"));
  expect_one_error(script(2, "[ $R = 1 ] && export TMPDIR=missing\nexec gridsolve run pores.yaml"), 1,
                   "scratch file in missing");
}

TEST_F(Mpirun, LeavesOutRanksThatTheGridHasNoWorkFor) {
  const Finished tiny = run(3, "--size 5 --method gauss-seidel -o tiny.h5");
  ASSERT_EQ(tiny.status, 0) << tiny;
  EXPECT_THAT(tiny.err, HasSubstr("only 2 of the 3 ranks"));
  EXPECT_EQ(number("tiny.h5", "machine/ranks"), 2);
}

TEST(WithoutMpi, RefusesToRunAsOneOfSeveralRanks) {
  if (GRIDSOLVE_MPI != 0) GTEST_SKIP() << "this build has MPI";
  const Sandbox box;
  const Finished first = box.shell("OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0 gridsolve run");
  EXPECT_EQ(first.status, 1);
  EXPECT_THAT(first.err, HasSubstr("this build has no MPI"));
  EXPECT_THAT(box.shell("OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=1 gridsolve run").err, IsEmpty());
  EXPECT_THAT(box.files(), IsEmpty());
}

}  // namespace
}  // namespace gridsolve
