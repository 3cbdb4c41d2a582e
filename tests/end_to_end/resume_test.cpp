// Interrupts, kills and resumes the real binary.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "io/hdf5/handle.hpp"
#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

// Its waves die so slowly that every sweep changes the field. It has a hole, and nothing anchors it.
constexpr const char* kEndless = R"(
grid: {nx: 301, ny: 40}
equation: {conductivity: 1 + x}
boundary: {all: {flux: 0}}
regions: [{where: x < 0.1 && y < 0.05, inactive: true}]
initial: sin(3 * x) + y
solver: {method: jacobi, sweeps: 1e12, check_every: 7}
)";

bool same_bits(const std::vector<double>& a, const std::vector<double>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0;
}

class Resume : public testing::Test {
 protected:
  Resume() { box.write("c.yaml", kEndless); }

  // Sends the signal a little after `file` has appeared.
  Finished stop(const std::string& arguments, const std::string& file, int signal,
                int milliseconds = 0) const {
    const pid_t process = box.start("exec gridsolve run " + arguments);
    for (int tries = 0; !box.exists(file) && tries < 60'000; ++tries) pause(1);
    pause(milliseconds);
    kill(process, signal);
    return box.wait(process);
  }

  void run(const std::string& arguments) const {
    const Finished finished = box.gridsolve("run " + arguments);
    EXPECT_EQ(finished.status, 0) << arguments << "\n" << finished;
  }

  void expect_refusal(const std::string& arguments, const char* message) const {
    const Finished refused = box.gridsolve("run " + arguments);
    EXPECT_EQ(refused.status, 2) << arguments;
    EXPECT_THAT(refused.err, HasSubstr(message));
  }

  // Carries `file` on for some more sweeps, differently executed, and holds it against an unbroken run.
  void expect_resumable(const std::string& file, const std::string& solver = "") const {
    EXPECT_EQ(box.text(file, "status"), "interrupted");
    const double total = box.number(file, "iterations") + 20;
    run(fmt::format(
        "--resume {} --sweeps {} --layout morton --block 16x8 --threads 3 --set output.field=true", file,
        total));
    run(fmt::format("c.yaml {} --sweeps {} -o unbroken.h5 --force", solver, total));
    EXPECT_EQ(box.text(file, "status"), "completed");
    EXPECT_TRUE(same_bits(box.dataset(file), box.dataset("unbroken.h5"))) << file;
    EXPECT_EQ(box.dataset(file, "history/iteration"), box.dataset("unbroken.h5", "history/iteration"));
  }

  static void pause(int milliseconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  }

  Sandbox box;
};

TEST_F(Resume, AfterASignalEndsWhereAnUnbrokenRunDoes) {
  const std::pair<int, std::string> cases[] = {{SIGINT, "--method jacobi"},
                                               {SIGTERM, "--method sor --precision float32"},
                                               {SIGHUP, "--method gauss-seidel"}};
  for (const auto& [signal, solver] : cases) {
    const std::string file = fmt::format("{}.h5", signal);
    const Finished stopped =
        stop(fmt::format("c.yaml --no-field {} -o {}", solver, file), "." + file + ".lock", signal, 30);
    EXPECT_EQ(stopped.status, 128 + signal) << stopped;
    EXPECT_THAT(stopped.err, HasSubstr("--resume " + file));
    expect_resumable(file, solver);
  }
}

TEST_F(Resume, AfterAKillAtAnyMomentTheCheckpointIsWhole) {
  for (const int milliseconds : {0, 3, 7, 19}) {
    const std::string file = fmt::format("{}.h5", milliseconds);
    EXPECT_EQ(stop("c.yaml --checkpoint-seconds 0.0001 -o " + file, file, SIGKILL, milliseconds).status,
              -SIGKILL);
    expect_resumable(file);
  }
  EXPECT_THAT(box.files(), ElementsAre("0.h5", "19.h5", "3.h5", "7.h5", "c.yaml", "unbroken.h5"));
}

TEST_F(Resume, AForcedRunKeepsTheEarlierFileUntilItEnds) {
  box.write("a.h5", "earlier");
  EXPECT_THAT(stop("c.yaml -o a.h5 --force --checkpoint-seconds 0.001", "a.checkpoint.h5", SIGTERM).err,
              HasSubstr("--resume a.checkpoint.h5 -o a.h5 --force"));
  EXPECT_EQ(box.read("a.h5"), "earlier");
  const double total = box.number("a.checkpoint.h5", "iterations") + 100;
  run(fmt::format("--resume a.checkpoint.h5 -o a.h5 --force --sweeps {}", total));
  EXPECT_EQ(box.number("a.h5", "iterations"), total);
  EXPECT_THAT(box.files(), ElementsAre("a.h5", "c.yaml"));
}

TEST_F(Resume, GoesOnToTheSameTolerance) {
  for (const std::string method : {"sor", "multigrid"}) {
    const std::string problem = "--size 50x40 --tolerance 1e-10 --check-every 1 --force --method " + method;
    run(problem + " -o whole.h5");
    EXPECT_EQ(box.gridsolve("run " + problem + " --max-iterations 2 -o part.h5").status, 3);
    run("--resume part.h5 --max-iterations 1e5");
    EXPECT_EQ(box.text("part.h5", "status"), "converged");
    EXPECT_THAT(box.dataset("part.h5"),
                Pointwise(testing::DoubleNear(method == "sor" ? 0 : 1e-8), box.dataset("whole.h5")));
  }
  const std::string finished = box.read("part.h5");
  run("--resume part.h5");
  EXPECT_TRUE(box.read("part.h5") == finished);
  const std::vector<double> field = box.dataset("part.h5");
  run("--resume part.h5 --set probes.low=[0.5,0]");
  EXPECT_TRUE(same_bits(box.dataset("part.h5"), field));
  EXPECT_EQ(box.number("part.h5", "results/probes/low"), 0);
}

// Never write the stored file again: it stands for the files that users have.
TEST_F(Resume, AStoredFileOfFormatOne) {
  copy_file(project_file("tests/end_to_end/data/format_1.h5"), box.path("old.h5"));
  EXPECT_THAT(box.gridsolve("inspect old.h5").out, HasSubstr("interrupted"));
  box.write("old.yaml", box.text("old.h5", "config"));
  run("old.yaml -o unbroken.h5 --checkpoint-seconds 0");
  run("--resume old.h5 --checkpoint-seconds 0");
  EXPECT_EQ(box.number("old.h5", "iterations"), 100);
  EXPECT_LT(box.number("old.h5", "counters/updates"), box.number("unbroken.h5", "counters/updates"));
  EXPECT_THAT(box.dataset("old.h5"),
              Pointwise(testing::NanSensitiveDoubleNear(1e-12), box.dataset("unbroken.h5")));
}

TEST_F(Resume, NoticesAnotherProblem) {
  box.write("k.csv", "1,2,3\n4,5,6\n");
  run("--size 3x2 --set grid.centering=cell --set 'equation.conductivity={file: k.csv, first_row: top}' "
      "--method jacobi --sweeps 2 -o a.h5");
  expect_refusal("--resume a.h5 --set equation.source=1", "'equation' has changed");
  expect_refusal("--resume a.h5 c.yaml", "'grid' has changed");
  expect_refusal("--resume a.h5 --sweeps 1", "already run 2 sweeps");
  rename(box.path("k.csv"), box.path("moved.csv"));
  expect_refusal("--resume a.h5 --sweeps 3", "k.csv");
  box.write("k.csv", "1,2,3\n4,5,7\n");
  expect_refusal("--resume a.h5 --sweeps 3", "k.csv (equation.conductivity.file) has changed");
  run("--resume a.h5 --sweeps 3 --set equation.conductivity.file=moved.csv");
}

TEST_F(Resume, NamesWhatIsWrongWithAFile) {
  run("--size 9 -o a.h5");
  run("--size 9 -o bare.h5 --no-field");
  box.write("cut.h5", box.read("a.h5").substr(0, 3000));
  {
    const auto lock = lock_hdf5();
    const Handle foreign(H5Fcreate(box.path("foreign.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
    const Handle file(H5Fopen(box.path("a.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    const int newer = 2;
    H5Awrite(Handle(H5Aopen(file, "format_version", H5P_DEFAULT)), H5T_NATIVE_INT, &newer);
  }
  expect_refusal("--resume a.h5", "from a newer gridsolve");
  expect_refusal("--resume bare.h5", "--no-field");
  expect_refusal("--resume cut.h5", "truncated");
  expect_refusal("--resume foreign.h5", "not a gridsolve result");
  expect_refusal("--resume c.yaml", "not an HDF5 file");
  expect_refusal("a.h5", "use --resume");
}

// --fuse 1 keeps the grid upright.
TEST_F(Resume, ATallNarrowGridIsSolvedLyingDownWithTheSameBits) {
  const char* edges[] = {
      "{all: periodic}",
      "{left: {value: y}, right: {flux: 1}, bottom: {value: 2}, top: {convection: {h: 3, ambient: 1}}}"};
  const char* equations[] = {"{reaction: 1, source: x - y, conductivity: {x: 1, y: 3}}",
                             "{reaction: 1, conductivity: 1 + x + 2 * y}"};
  int turn = 0;
  for (const char* method : {"jacobi", "gauss-seidel", "sor"}) {
    for (const char* boundary : edges) {
      // The larger one is assembled in several pieces.
      const char* size = turn % 3 == 1 ? "nx: 201, ny: 403" : "nx: 7, ny: 151";
      box.write("tall.yaml", fmt::format("grid: {{{}}}\ninitial: sin(9 * x * y)\nboundary: "
                                         "{}\nequation: {}\nsolver: {{method: {}}}",
                                         size, boundary, equations[turn++ / 3], method));
      ASSERT_EQ(box.gridsolve("run tall.yaml --sweeps 50 --fuse 1 --force -o upright.h5").status, 0);
      ASSERT_EQ(box.gridsolve("run tall.yaml --sweeps 13 --force -o lying.h5").status, 0);
      ASSERT_EQ(box.gridsolve("run --resume lying.h5 --sweeps 50").status, 0);
      EXPECT_EQ(box.number("lying.h5", "transposed"), 1);
      EXPECT_FALSE(box.attributes("upright.h5", "/").contains("transposed"));
      EXPECT_TRUE(same_bits(box.dataset("lying.h5"), box.dataset("upright.h5"))) << method << boundary;
    }
  }
}

}  // namespace
}  // namespace gridsolve
