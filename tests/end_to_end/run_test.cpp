// The command line of `run`, and the file that it writes.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

// Its answer is x + 10 y, at x = 1.5, 2.5, 3.5 and y = -0.5, 0.5.
constexpr const char* kRamp = R"(
grid: {nx: 3, ny: 2, width: 3, origin: [1, -1]}
equation: {conductivity: 2}
boundary: {all: {value: x + 10 * y}}
regions: [{name: côté est, where: x > 3}]
probes: {Süd/1: [2, 0]}
exact: x + 10 * y
solver: {tolerance: 1.0e-12}
output: {extra: [flux, regions]}
)";

class RunCommand : public testing::Test {
 protected:
  RunCommand() { box.write("ramp.yaml", kRamp); }

  Finished run(const std::string& arguments, int status = 0) const {
    Finished finished = box.gridsolve("run " + arguments);
    EXPECT_EQ(finished.status, status) << arguments << "\n" << finished;
    return finished;
  }

  Sandbox box;
};

TEST_F(RunCommand, WritesTheFieldTheRightWayRound) {
  const Finished finished = run("ramp.yaml --threads 1");
  EXPECT_EQ(finished.err, "");
  EXPECT_THAT(finished.out, testing::AllOf(HasSubstr("converged"), HasSubstr("Süd/1"), HasSubstr("ramp.h5")));
  EXPECT_THAT(box.files(), ElementsAre("ramp.h5", "ramp.yaml"));
  EXPECT_THAT(box.shape("ramp.h5"), ElementsAre(2, 3));
  EXPECT_THAT(box.dataset("ramp.h5"), Pointwise(DoubleNear(1e-9), {-3.5, -2.5, -1.5, 6.5, 7.5, 8.5}));
  EXPECT_THAT(box.dataset("ramp.h5", "x"), ElementsAre(1.5, 2.5, 3.5));
  EXPECT_THAT(box.dataset("ramp.h5", "y"), ElementsAre(-0.5, 0.5));
  EXPECT_THAT(box.dataset("ramp.h5", "flux_x"), testing::Each(DoubleNear(-2, 1e-8)));
  EXPECT_THAT(box.dataset("ramp.h5", "flux_y"), testing::Each(DoubleNear(-20, 1e-8)));
  EXPECT_THAT(box.dataset("ramp.h5", "regions"), ElementsAre(0, 0, 1, 0, 0, 1));
  EXPECT_EQ(box.dataset("ramp.h5", "VTKHDF/PointData/u"), box.dataset("ramp.h5"));
  EXPECT_EQ(box.attributes("ramp.h5", "VTKHDF").at("Origin"), Fact(std::vector{1.5, -0.5, 0.0}));
  EXPECT_NEAR(box.number("ramp.h5", "results/flux/top"), 60, 1e-7);
  EXPECT_NEAR(std::get<double>(box.attributes("ramp.h5", "results/probes").at("Süd/1")), 2, 1e-9);
  EXPECT_LT(box.number("ramp.h5", "results/error_max"), 1e-9);
  EXPECT_EQ(box.number("ramp.h5", "format_version"), 1);
}

TEST_F(RunCommand, GivesVtkASingleRowInOneDimension) {
  run("ramp.yaml --size 3x1 --set grid.height=2");
  EXPECT_THAT(box.shape("ramp.h5"), ElementsAre(1, 3));
  EXPECT_THAT(box.shape("ramp.h5", "VTKHDF/PointData/u"), ElementsAre(3));
  EXPECT_EQ(box.dataset("ramp.h5", "VTKHDF/PointData/u"), box.dataset("ramp.h5"));
}

TEST_F(RunCommand, CountsSweepsAndRepeatsFromTheSameStart) {
  const std::string sweeps = "--size 20x12 --method jacobi --sweeps 10 --check-every 4 --quiet ";
  EXPECT_EQ(run(sweeps + "-o once.h5").out, "");
  run(sweeps + "-o thrice.h5 --repeat 3");
  EXPECT_EQ(box.dataset("thrice.h5"), box.dataset("once.h5"));
  EXPECT_EQ(box.text("thrice.h5", "status"), "completed");
  EXPECT_THAT(box.dataset("thrice.h5", "history/iteration"), ElementsAre(4, 8));
  EXPECT_EQ(box.number("thrice.h5", "counters/updates"), 10 * 18 * 10);
  EXPECT_EQ(box.number("thrice.h5", "counters/repeat"), 3);
  const double seconds = box.number("thrice.h5", "counters/seconds_solve");
  EXPECT_LE(box.number("thrice.h5", "counters/seconds_solve_min"), seconds);
  EXPECT_DOUBLE_EQ(box.number("thrice.h5", "counters/glups"), 1800 / seconds / 1e9);
}

TEST_F(RunCommand, FlagsBeatSetWhichBeatsTheFile) {
  run("--size 5x4 --set grid.nx=9 --set equation.conductivity=4 ramp.yaml --set grid.height=2 --no-field");
  EXPECT_EQ(box.text("ramp.h5", "size"), "5x4");
  EXPECT_NEAR(box.number("ramp.h5", "results/flux/top"), 120, 1e-7);
  EXPECT_FALSE(box.has("ramp.h5", "u"));
}

TEST_F(RunCommand, ItsConfigAttributeRunsAgainFromAnywhereInAnyLocale) {
  box.write("données d'été/k 1.csv", "1,2,3\n4,5,6\n");
  box.write("données d'été/mur é.yaml",
            "equation: {conductivity: {file: k 1.csv, first_row: top}, source: 0.5}\n"
            "boundary: {all: {value: 0}}\noutput: {file: résultat.h5, png: vue.png}\n");
  run("\"données d'été/mur é.yaml\"");
  EXPECT_THAT(box.read("données d'été/vue.png"), testing::StartsWith("\x89PNG"));
  box.write("elsewhere/again.yaml", box.text("données d'été/résultat.h5", "config"));
  EXPECT_EQ(box.shell("cd elsewhere && LC_ALL=de_DE.UTF-8 gridsolve run again.yaml").status, 0);
  EXPECT_EQ(box.dataset("elsewhere/again.h5"), box.dataset("données d'été/résultat.h5"));
}

TEST_F(RunCommand, DryRunPrintsAConfigAndWritesNothing) {
  const Finished dry = run("ramp.yaml --dry-run --size 1e6");
  EXPECT_THAT(dry.out,
              testing::AllOf(HasSubstr("nx: 1000000"), HasSubstr("# memory needed: "), HasSubstr(" TB")));
  EXPECT_THAT(box.files(), ElementsAre("ramp.yaml"));
  box.write("dry.yaml", dry.out);
  EXPECT_EQ(run("dry.yaml --dry-run").out, dry.out);
}

TEST_F(RunCommand, MarksARunThatDidNotConverge) {
  EXPECT_THAT(run("--size 40 --method jacobi --max-iterations 5", 3).err, HasSubstr("did not converge"));
  EXPECT_EQ(box.text("plate.h5", "status"), "not-converged");
  EXPECT_EQ(box.number("plate.h5", "iterations"), 5);
}

TEST_F(RunCommand, RefusesBadInputInOneLineAndWritesNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"absent.yaml", "absent.yaml: No such file"},
      {".", "Is a directory"},
      {"ramp.yaml ramp.yaml", "unexpected argument"},
      {"--treads 2", "did you mean '--threads'?"},
      {"--threads", "--threads"},
      {"--threads 0", "--threads: execution.threads"},
      {"--tolerance 1,5", "comma"},
      {"--layout bloked", "did you mean 'blocked'?"},
      {"--size 4x", "--size: expected WxH"},
      {"--repeat 0", "--repeat"},
      {"--set 'solver.a\nb=1'", "unknown key"},
      {"--size 8 --simd mmx", "mmx"},
      {"ramp.yaml --set equation.source=1/0", "equation.source"},
      {"ramp.yaml --set probes.far=[9,9]", "probes.far"},
      {"-o absent/a.h5", "its folder does not exist"},
      {"--png absent/a.png", "its folder does not exist"},
  };
  for (const auto& [arguments, message] : cases) {
    const Finished refused = run(arguments, 2);
    EXPECT_THAT(refused.err, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(refused.err, '\n'), 1) << refused;
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(box.files(), ElementsAre("ramp.yaml"));
  }
}

TEST_F(RunCommand, ExplainsItself) {
  EXPECT_THAT(run("--help").out, HasSubstr("Examples:"));
  EXPECT_THAT(box.gridsolve("--version").out, testing::MatchesRegex("gridsolve [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(box.gridsolve("rnu").err, HasSubstr("did you mean 'run'?"));
  EXPECT_EQ(box.gridsolve("").status, 2);
}

// --tune and --fuse 1 both keep a tall, narrow grid upright.
TEST(DryRun, EstimatesMemoryForTheGridAsItIsHeld) {
  const Sandbox box;
  const auto estimate = [&](const std::string& flags) {
    const std::string out = box.gridsolve("run --size 5x200000 --dry-run " + flags).out;
    return out.substr(out.find("# memory needed"));
  };
  EXPECT_EQ(estimate("--tune"), estimate("--fuse 1"));
  EXPECT_NE(estimate(""), estimate("--fuse 1"));
}

#ifndef __SANITIZE_ADDRESS__  // which adds memory of its own
TEST(DryRun, ForeseesTheMemoryOfMultigridOnAnyShape) {
  const Sandbox box;
  for (const std::string size : {"3000", "200000x8", "60000x128"}) {
    const std::string run = "run --threads 2 --sweeps 1 --no-field --force -o u.h5 --size " + size;
    const std::string out = box.gridsolve(run + " --dry-run").out;
    const double foreseen = std::stod(out.substr(out.rfind('(') + 1)), program = 40e6;
    ASSERT_EQ(box.gridsolve(run).status, 0);
    const double peak = number_in(box.attributes("u.h5", "counters"), "peak_memory_bytes").value();
    EXPECT_LT(peak, foreseen + program) << size;
    EXPECT_GT(peak, foreseen / 2) << size;
  }
}
#endif

}  // namespace
}  // namespace gridsolve
