// A damaged file is read or refused, and nothing else. GRIDSOLVE_FUZZ_ROUNDS makes a longer run, which is
// best done under the sanitizers.

#include <png.h>

#include <cstdlib>
#include <random>

#include "tests/io/fields/files.hpp"

namespace gridsolve {
namespace {

std::string damaged(std::string bytes, std::mt19937& random) {
  const std::string pieces[] = {",", ";", "\t", " ",          "\n",  "\r",       "\"",
                                "'", ".", "-",  "e",          "#",   "(",        ")",
                                ":", "0", "1",  "9999999999", "nan", "\xc2\xa0", "\xff\xfe"};
  for (auto edits = 1 + random() % 4; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    switch (random() % 5) {
      case 0:
        bytes[at] = static_cast<char>(random());
        break;
      case 1:
        bytes.erase(at, 1 + random() % 8);
        break;
      case 2:
        bytes.insert(at, bytes.substr(random() % bytes.size(), random() % 12));
        break;
      default:
        bytes.replace(at, random() % 2, pieces[random() % std::size(pieces)]);
    }
  }
  return bytes;
}

TEST_F(Files, SurviveRandomDamage) {
  const std::pair<const char*, std::string> seeds[] = {
      {"a.npy", npy("<f8", "(2, 3)", bytes_of(Values(6, 1)))},
      {"a.npy", npy(">i2", "(3, 2)", std::string(12, 'a'), true, 2)},
      {"a.csv", "Title\n,a,b\n0,1.5,2\n1,\"3\",4e1\n"},
      {"a.csv",
       "\xef\xbb\xbf"
       "1,5;2;\r\n;;\r\n3;4;\r\n"},
      {"a.txt", "# note\n1 2\t3\n4 5 6"},
      {"a.txt", "1"},
      {"a.png", Png{{3, 2}, PNG_COLOR_TYPE_GRAY, 2, {0, 1, 2, 3, 2, 1}, true}.bytes()}};
  const char* asked = std::getenv("GRIDSOLVE_FUZZ_ROUNDS");
  const int rounds = asked != nullptr ? std::stoi(asked) : 5000;
  std::mt19937 random(1);
  int read = 0, refused = 0;
  for (int round = 0; round < rounds; ++round) {
    const auto& [name, sound] = seeds[round % std::size(seeds)];
    const std::string bytes = damaged(sound, random);
    SCOPED_TRACE(testing::PrintToString(bytes));
    std::filesystem::remove(sandbox.path(name));  // file systems flush a file that is written over
    try {
      EXPECT_FALSE(values_of(open(name, bytes, {.path = {}, .first_row = FirstRow::kTop})).empty());
      ++read;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(name));
      ++refused;
    }
  }
  EXPECT_GT(read, rounds / 50);
  EXPECT_GT(refused, rounds / 50);
}

}  // namespace
}  // namespace gridsolve
