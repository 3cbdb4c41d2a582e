// Feeds the parsers mutations of good input. Each must be read or refused with an InputError, and what is
// read must read the same from its resolved form. For a long hunt, build with sanitizers and add
// --gtest_shuffle --gtest_repeat=N, which draws a new seed each time.
#include <gmock/gmock.h>

#include <random>

#include "io/config/config.hpp"
#include "io/config/yaml.hpp"
#include "solvers/errors.hpp"
#include "tests/io/config/samples.hpp"

namespace gridsolve {
namespace {

const Words kSplinters{"{",     "}",     "[",        "]",       ", ", ": ",   "\n",    "\n  ",  "- ",
                       "&a ",   "*a",    "<<: ",     "\"",      "'",  "#",    "!",     "? ",    "|\n",
                       "---\n", "~",     "null",     "(",       ")",  "^",    "-",     "?",     ":",
                       "=",     "1e308", "1e-320",   "nan",     "0",  "1,5",  ".",     "x",     "min(",
                       "sum",   "\xFF",  "\xC3\xA9", {"\0", 1}, "\\", "file", "where", "value", "periodic"};

class Mutator {
 public:
  std::string operator()(std::string text) {
    for (auto edits = 1 + below(3); edits > 0; --edits) {
      const std::size_t at = below(text.size() + 1), length = below(2) * below(12);
      const std::string copied = text.substr(below(text.size() + 1), below(30));
      const std::string_view splinter = kSplinters[below(kSplinters.size())];
      const std::string_view choices[] = {"", copied, splinter, splinter};
      text.replace(at, length, choices[below(4)]);
    }
    return text;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }

  std::mt19937 random_{GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1U};
};

void expect_stable(const std::string& input, const std::function<Config()>& read) {
  SCOPED_TRACE(input);
  Node resolved;
  try {
    resolved = read().resolved;
  } catch (const InputError&) {
    return;
  }
  const Node again = read_config(parse_yaml(emit_yaml(resolved), "again")).resolved;
  EXPECT_EQ(emit_yaml(again), emit_yaml(resolved));
  EXPECT_EQ(differing_section(parse_yaml(emit_yaml(resolved), "again"), resolved), std::nullopt);
}

TEST(Fuzz, Configs) {
  Mutator mutate;
  for (int round = 0; round < 1000; ++round) {
    const std::string text = mutate(kEveryKey);
    expect_stable(text, [&] { return read_config(parse_yaml(text, "c.yaml")); });
  }
}

TEST(Fuzz, Overrides) {
  Mutator mutate;
  const Node root = parse_yaml(kEveryKey, "c.yaml");
  for (const char* sample : {"regions[1].where=x > 0.5", "boundary.top.heater={value: 1}", "probes.F=[1, 2]",
                             "execution.block=32x8", "regions.pipe="}) {
    for (int round = 0; round < 150; ++round) {
      const std::string text = mutate(sample);
      expect_stable(text, [&] { return read_config(root, {set_override(text)}); });
    }
  }
}

TEST(Fuzz, Expressions) {
  Mutator mutate;
  const Grid grid{.size = {3, 2}};
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    const std::string text = mutate("x < r ? min(x, -y, 2)^2 : (y >= 1 || x ? atan2(y, x) : mod(x, 0.5e1))");
    SCOPED_TRACE(text);
    try {
      const InputField field = parse_expression(text, {{"r", 0.5}}, "here");
      double values[6];
      if (field.varies()) field.sampler({grid, whole(grid.size)}, values);
      ++accepted;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("here: "));
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace gridsolve
