#include "io/config/config.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/config/yaml.hpp"
#include "solvers/errors.hpp"
#include "tests/io/config/samples.hpp"

namespace gridsolve {
namespace {

using testing::HasSubstr;

const std::string kPlate = "grid: {nx: 8, ny: 4}\nboundary: {all: {value: 0}}\n";

Config read(const std::string& text, const std::vector<std::string>& assignments = {}) {
  std::vector<Override> overrides;
  overrides.reserve(assignments.size());
  for (const std::string& assignment : assignments) overrides.push_back(set_override(assignment));
  return read_config(parse_yaml(text, "c.yaml"), overrides);
}

std::string resolved(const std::string& text, const std::vector<std::string>& assignments = {}) {
  return emit_yaml(read(text, assignments).resolved);
}

std::string refusal(const std::string& text, const std::vector<std::string>& assignments = {}) {
  try {
    read(text, assignments);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Config, ReadsEveryKey) {
  const Config config = read(kEveryKey);
  const Problem& problem = config.problem;
  EXPECT_EQ(problem.grid.size, (Extent{12, 20}));
  EXPECT_EQ(problem.grid.x(0), -1);
  EXPECT_EQ(problem.grid.y(19), 3);
  EXPECT_EQ(problem.conductivity.x.constant, 52);
  EXPECT_TRUE(problem.conductivity.y.value_or(InputField{}).varies());
  EXPECT_EQ(problem.reaction.constant, 0.2);
  EXPECT_EQ(problem.edges[kRight][0].condition.convection.value_or(Convection{}).h.constant, 750);
  EXPECT_EQ(problem.edges[kTop][0].name, "heater");
  EXPECT_TRUE(problem.edges[kLeft][0].condition.flux);
  ASSERT_EQ(problem.regions.size(), 4);
  EXPECT_TRUE(problem.regions[0].condition.value);
  EXPECT_TRUE(problem.regions[2].inactive && problem.regions[2].condition.convection);
  EXPECT_EQ(problem.regions[3].total_source, -3);
  EXPECT_EQ(problem.regions[3].where.origin, "c.yaml:17: regions[3].where");
  EXPECT_EQ(problem.probes.at(0).y, 2.1);
  EXPECT_EQ(config.solver.method, Method::kRedBlack);
  EXPECT_EQ(config.solver.stop, Norm::kMeanChange);
  EXPECT_EQ(config.solver.max_iterations, 100000);
  EXPECT_EQ(config.execution.block, (Extent{256, 32}));
  EXPECT_EQ(config.execution.partition, Partition::kStrips);
  EXPECT_TRUE(config.execution.stored_coefficients);
  EXPECT_TRUE(config.output.flux && config.output.regions && !config.output.field);
}

TEST(Config, HeightKeepsTheSpacingSquare) {
  EXPECT_EQ(read(kPlate).problem.grid.height, 0.5);
  EXPECT_EQ(read(kPlate, {"grid.centering=node", "grid.width=7"}).problem.grid.height, 3);
  EXPECT_EQ(
      read(kPlate, {"grid.centering=node", "grid.width=8", "boundary.left=periodic"}).problem.grid.height, 3);
}

TEST(Config, ResolvedFormReadsAsItselfAndNamesNoOutput) {
  const std::string once = resolved(kEveryKey);
  EXPECT_EQ(resolved(once), once);
  EXPECT_THAT(once, testing::Not(HasSubstr("wall.")));
}

TEST(Config, ReadsAsPeopleSaveIt) {
  const std::string clean = resolved(kPlate + "solver: {method: gauss-seidel, sweeps: 1000000}\n");
  const std::string typed =
      "grid:\r\n  nx: 08\r\n  ny: 4.0  # Größe\r\n\r\nboundary: {all: {value: 0}}\r\n"
      "solver: {method: Gauss_Seidel, sweeps: 1e6}";
  EXPECT_EQ(resolved(typed), clean);
  EXPECT_EQ(resolved("\xEF\xBB\xBF---\r\n" + typed + "\r\n...\r\n"), clean);
  EXPECT_EQ(resolved(kPlate + "solver: # old\r\xC2\xA0 method:\xC2\xA0gauss-seidel\r  sweeps: 1e6\r"), clean);
  EXPECT_EQ(read(resolved(kPlate + R"(probes: {"a\xa0": [0, 0]})")).problem.probes.at(0).name, "a\xC2\xA0");
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  EXPECT_EQ(resolved(utf16), clean);
}

TEST(Config, ExpandsAliasesAndMerges) {
  const Config config = read(kPlate + "regions:\n- &a {where: x > 0.5, source: 2}\n- {<<: *a, source: 3}\n");
  EXPECT_EQ(config.problem.regions.at(1).source.value_or(InputField{}).constant, 3);
  EXPECT_TRUE(config.problem.regions.at(1).where.varies());
}

TEST(Config, SetReachesEveryPart) {
  const Config config =
      read(kEveryKey, {"parameters.r=0.5", "regions.well.total_source=r",
                       "regions[0]=", "boundary.right.value=7", "solver.sweeps=", "probes.F=[-1, 2]"});
  EXPECT_EQ(config.problem.reaction.constant, 1);
  EXPECT_EQ(config.problem.regions.at(2).total_source, 0.5);
  EXPECT_FALSE(config.problem.edges[kRight][0].condition.convection);
  EXPECT_FALSE(config.solver.sweeps);
  EXPECT_EQ(config.problem.probes.size(), 2);
}

TEST(Config, NamesThePlaceAndTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"solver:\n  tolerence: 1", "c.yaml:4: solver.tolerence: unknown key; did you mean 'tolerance'?"},
      {"solver: {method: jacoby}", "c.yaml:3: solver.method: unknown value 'jacoby'; did you mean 'jacobi'?"},
      {"grid: {nx: 2}", "c.yaml:3: duplicate key 'grid'"},
      {"---\ninitial: 1", "c.yaml:4: a second YAML document"},
      {"initial: &a [*a]", "alias cycle"},
      {"solver:\n\tsweeps: 1", "not tabs"},
      {"solver: {sweeps: 2.5}", "whole number"},
      {"solver: {sweeps: 10.000}", "ambiguous"},
      {"solver: {tolerance: .nan}", "solver.tolerance"},
      {"solver: {omega: 2}", "between 0 and 2"},
      {"execution: {block: 0x4}", "execution.block: expected WxH"},
      {"initial: wall.npy", "write {file: wall.npy}"},
      {"initial: {file: absent.npy}", "absent.npy"},
      {"regions: [{where: 1, flux: 1}]", "inactive: true"},
      {"output: {file: \"a\\0b\"}", "NUL"},
      {"parameters: {pi: 3}", "already has a meaning"},
      {"probes: {\"a\\nb\": [0, 0]}", "one line"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(kPlate + text), HasSubstr(message)) << text;
  EXPECT_THAT(refusal("grid: {nx: 2, ny: 2}\nboundary: {left: {value: 0}}"), HasSubstr("right edge has no"));
  EXPECT_THAT(refusal(kPlate, {"boundary.left=periodic", "boundary.right.flux=0"}),
              HasSubstr("periodic too"));
  EXPECT_THAT(refusal(kEveryKey, {"parameters.rr=1"}), HasSubstr("no expression uses it"));
}

TEST(Config, NeverReadsADecimalComma) {
  for (const char* text :
       {"initial: 1,5", "equation: {source: 1,5}", "equation: {source: '1,5'}", "initial: 0,5 * x",
        "initial: max(x, 0,5)", "initial: sin(0,5)", "probes: {A: [0,5, 1]}", "solver: {tolerance: 1,5e-3}",
        "solver:\n  sweeps: 1,000"}) {
    EXPECT_THAT(refusal(kPlate + text), HasSubstr("comma")) << text;
  }
}

TEST(Config, RefusesPastItsLimits) {
  EXPECT_THAT(refusal(kPlate + "#" + std::string(kLargestConfig, ' ')), HasSubstr("at most 1 MiB"));
  EXPECT_THAT(refusal("initial: " + std::string(100000, '[')), HasSubstr("nested too deep"));
  EXPECT_THAT(refusal(kPlate + "initial: x" + repeated("+x", 5000)), HasSubstr("at most 10000"));
  EXPECT_THAT(refusal(kPlate, {"grid.nx=2e9", "grid.ny=2e9"}), HasSubstr("too large"));
  EXPECT_THAT(refusal(kPlate, {"grid.nx=18446744073709551617"}), HasSubstr("whole number from 1"));
  std::string laughs = "a0: &a0 [1]\n";
  for (int i = 1; i < 20; ++i) {
    laughs += fmt::format("a{0}: &a{0} [{1}1]\n", i, repeated(fmt::format("*a{}, ", i - 1), 9));
  }
  EXPECT_THAT(refusal(laughs), HasSubstr("aliases expanded"));
}

TEST(Config, TellsWhetherTheProblemHasChanged) {
  const auto change = [](const std::string& assignment) {
    return differing_section(read(kEveryKey).resolved, read(kEveryKey, {assignment}).resolved);
  };
  EXPECT_EQ(change("execution.layout=morton"), std::nullopt);
  EXPECT_EQ(change("probes.F=[-1, 2]"), std::nullopt);
  EXPECT_EQ(change("parameters.r=0.3"), "parameters");
  EXPECT_EQ(change("regions.pipe.value=1"), "regions");
}

}  // namespace
}  // namespace gridsolve
