// Each example runs as it stands, and gives its published values.

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numbers>

#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

struct Expected {
  std::string attribute;
  double value, tolerance;
};

// The configs say where these come from. The tolerances are for their grid sizes.
const std::map<std::string, std::vector<Expected>> kPublished{
    {"iso10211_case2",
     {{"results/flux/bottom", 9.5, 0.1},
      {"results/probes/A", 7.1, 0.1},
      {"results/probes/B", 0.8, 0.1},
      {"results/probes/C", 7.9, 0.1},
      {"results/probes/D", 6.3, 0.1},
      {"results/probes/E", 0.8, 0.1},
      {"results/probes/F", 16.4, 0.1},
      {"results/probes/G", 16.3, 0.1},
      {"results/probes/H", 16.8, 0.1},
      {"results/probes/I", 18.3, 0.1}}},
    {"motz", {{"results/probes/above_tip", 176.0454, 0.6}, {"results/flux/right", 340.317, 0.9}}},
    {"nafems_t4", {{"results/probes/E", 18.25376, 0.01}}},
    {"plate", {{"results/probes/centre", 0.25, 1e-6}}},
    {"psc_laplace", {{"iterations", 3372, 0}}},
    {"square_coax", {{"results/flux/inner", 10.23409, 0.01}}},
    {"square_torsion", {{"results/integral", 0.0702885, 3e-5}, {"results/probes/centre", 0.1473427, 3e-5}}}};

class Configs : public testing::Test {
 protected:
  void run(const std::string& name, const std::string& flags = "") const {
    const std::string config = project_file("configs/" + name + ".yaml").string();
    const Finished finished = sandbox.gridsolve("run '" + config + "' -o out.h5 --force " + flags);
    ASSERT_EQ(finished.status, 0) << name << ": " << finished;
  }

  double result(const std::string& attribute) const { return sandbox.number("out.h5", attribute); }

  Sandbox sandbox;
};

TEST_F(Configs, AllRunAndGiveTheirPublishedValues) {
  std::size_t checked = 0;
  for (const auto& entry : std::filesystem::directory_iterator(project_file("configs"))) {
    if (entry.path().extension() != ".yaml") continue;
    const std::string name = entry.path().stem();
    ASSERT_NO_FATAL_FAILURE(run(name));
    if (!kPublished.contains(name)) continue;
    ++checked;
    for (const auto& [attribute, value, tolerance] : kPublished.at(name)) {
      EXPECT_NEAR(result(attribute), value, tolerance) << name << ": " << attribute;
    }
  }
  EXPECT_EQ(checked, kPublished.size());
}

// Hammerstad's formulas for a wide strip in the open, with his correction for its thickness.
TEST_F(Configs, MicrostripAgreesWithTheDesignFormula) {
  const double height = 1.6, thickness = 0.04, permittivity = 4.4;
  const double ratio =
      (3.04 + thickness / std::numbers::pi * (1 + std::log(2 * height / thickness))) / height;
  const double effective = (permittivity + 1) / 2 + (permittivity - 1) / 2 / std::sqrt(1 + 12 / ratio);
  const double impedance = 376.73 / std::sqrt(effective) / (ratio + 1.393 + 0.667 * std::log(ratio + 1.444));
  run("microstrip");
  const double with_board = result("results/flux/strip");
  run("microstrip", "--set parameters.permittivity=1");
  EXPECT_NEAR(376.73 / std::sqrt(with_board * result("results/flux/strip")), impedance, 0.02 * impedance);
}

TEST_F(Configs, PorousMediumConductsLessThanItsPoresAllow) {
  run("porous_medium");
  const std::vector<double> u = sandbox.dataset("out.h5");
  const double porosity =
      1 - static_cast<double>(std::ranges::count_if(u, [](double v) { return std::isnan(v); })) / u.size();
  const double conductivity = result("results/effective_conductivity");
  EXPECT_GT(conductivity, 0);
  EXPECT_LT(conductivity, porosity / (2 - porosity));  // the Hashin-Shtrikman bound
  EXPECT_NEAR(result("results/flux/left") * 512 / 384, conductivity, 1e-5 * conductivity);
}

// The picture is asymmetric and not square. Its board must be at the bottom of /u and /regions, in the
// picture that is drawn, and when either output is read back.
TEST_F(Configs, KeepTheirOrientationFromPictureToResultAndBack) {
  run("microstrip", "--png out.png --set output.extra=[regions]");
  const std::vector<double> u = sandbox.dataset("out.h5"), regions = sandbox.dataset("out.h5", "regions");
  ASSERT_THAT(sandbox.shape("out.h5"), testing::ElementsAre(600, 1200));
  const std::size_t strip = 40 * 1200 + 600;
  EXPECT_THAT((std::array{regions.front(), regions[strip], regions.back(), u[strip]}),
              testing::ElementsAre(1, 2, 0, 1));

  for (const std::string input : {"{file: out.h5}", "{file: out.png, color: '#fde725'}"}) {
    sandbox.write("back.yaml", "boundary: {all: {value: 0}}\nregions: [{where: 1, value: " + input + "}]\n");
    const Finished finished = sandbox.gridsolve("run back.yaml -o back.h5 --force");
    ASSERT_EQ(finished.status, 0) << finished;
    EXPECT_EQ(sandbox.dataset("back.h5")[strip], 1) << input;
  }
}

}  // namespace
}  // namespace gridsolve
