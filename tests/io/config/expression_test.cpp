#include "io/expression/expression.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <muParser.h>

#include <cmath>
#include <numbers>
#include <random>

#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

InputField parse(const std::string& text) { return parse_expression(text, {{"r", 2}}, "here"); }

std::string random_formula(std::mt19937& random, int depth) {
  const auto pick = [&](std::initializer_list<const char*> words) {
    return words.begin()[random() % words.size()];
  };
  if (depth == 0) return pick({"x", "y", "x", "y", "2", "0.25", "0"});
  const std::string a = random_formula(random, depth - 1), b = random_formula(random, random() % depth);
  const std::string c = random_formula(random, random() % depth);
  const char* function = pick({"sin", "abs", "tanh", "-", "+"});
  const char* sign = pick({"+", "-", "*", "/", "<", ">=", "==", "!=", "&&", "||"});
  switch (random() % 6) {
    case 0:
      return fmt::format("({}({}))", function, a);
    case 1:
      return fmt::format("({} ? {} : {})", a, b, c);
    case 2:
      return fmt::format("atan2({}, max({}, {}, 0.1))", a, b, c);
    default:
      return fmt::format("(1 * ({} {} {}))", b, sign, a);
  }
}

TEST(Expression, AgreesWithMuparserPointByPoint) {
  const Grid grid{.size = {300, 50}, .origin = {-0.5, -0.25}};
  const Rect area{3, 5, 140, 40};  // more than one tile each way
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    const std::string text = random_formula(random, 4);
    double x = 0, y = 0;
    mu::Parser oracle;
    oracle.EnableOptimizer(false);
    oracle.DefineVar("x", &x);
    oracle.DefineVar("y", &y);
    oracle.SetExpr(text);
    const InputField field = parse(text);
    std::vector<double> values(area.count(), field.constant);
    if (field.varies()) field.sampler({grid, area}, values.data());
    for (Index p = 0; p < area.count(); ++p) {
      x = grid.x(area.x0 + p % area.width());
      y = grid.y(area.y0 + p / area.width());
      ASSERT_THAT(values[p], testing::NanSensitiveDoubleEq(oracle.Eval())) << text;
    }
  }
}

TEST(Expression, FoldsConstantsAsMathematicsDoes) {
  const std::pair<const char*, double> cases[] = {{"pi", std::numbers::pi},
                                                  {"-r^2", -4},
                                                  {"2^3^2", 512},
                                                  {"0.5 && 1", 1},
                                                  {"1/4", 0.25},
                                                  {"mod(-1, 3)", 2},
                                                  {"log(exp(2))", 2},
                                                  {"010", 10},
                                                  {"r^3 + r^4", 24},
                                                  {"r <= 2", 1},
                                                  {"r > 2", 0},
                                                  {"min(3)", 3},
                                                  {"r^0.5", M_SQRT2}};
  for (const auto& [text, value] : cases) {
    EXPECT_FALSE(parse(text).varies());
    EXPECT_DOUBLE_EQ(parse(text).constant, value) << text;
  }
}

TEST(Expression, HasEachOfMuparsersFunctionsUnderItsName) {
  mu::Parser oracle;
  for (const auto& [name, function] : oracle.GetFunDef()) {
    const int count = function.GetArgc();
    const char* arguments = name == "acosh" ? "1.7"
                            : count == 1    ? "0.7"
                            : count == 2    ? "0.7, 2"
                                            : "2, 0.7, 3";
    const std::string text = fmt::format("{}({})", name, arguments);
    oracle.SetExpr(text);
    EXPECT_NEAR(parse(text).constant, oracle.Eval(), 1e-14) << text;
  }
}

TEST(Expression, TakesTheEdgesCoordinateOnAnEdge) {
  double values[2];
  parse("x + 10 * y").sampler({Grid{.size = {4, 2}}, {3, 0, 4, 2}, 1.0}, values);
  EXPECT_THAT(values, testing::ElementsAre(3.5, 8.5));
}

TEST(Expression, RefusesWhatWouldMislead) {
  const std::pair<const char*, const char*> cases[] = {{"x = 5", "=="},
                                                       {"0 < x < 1", "do not chain"},
                                                       {"x**2", "^"},
                                                       {"sine(x)", "did you mean 'sin'"},
                                                       {"2 × x", "plain ASCII"},
                                                       {"(x", "here: in '(x'"},
                                                       {"", "here"}};
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { parse(refused.first); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(refused.second)));
  }
}

}  // namespace
}  // namespace gridsolve
