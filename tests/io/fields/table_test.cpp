#include "tests/io/fields/files.hpp"

namespace gridsolve {
namespace {

using testing::ElementsAre;

using Tables = Files;

const FieldFile kTop{.path = {}, .first_row = FirstRow::kTop},
    kBottom{.path = {}, .first_row = FirstRow::kBottom};

std::string utf16(const std::u16string& text, bool big_endian) {
  return bytes_of(std::vector(text.begin(), text.end()), big_endian);
}

TEST_F(Tables, ReadAlikeHoweverTheyWereSaved) {
  const std::string forms[] = {"1.5,-2,3\n4,5,600\n",
                               "1.5 -2 3\n4 5 600",
                               "  1.5   -2  3  \n\n  4.0    5  6e2\n\n",
                               "1.5\t-2\t3\r4\t5\t600\r",
                               "1.5, -2, 3\n4,\t5 , +6.0D+02\n",
                               "\ufeff1.5,-2,3\r\n4,5,600\r\n\x1a",
                               "1,5;-2;3\r\n4;5;600\r\n",
                               "sep=;\n1.5;\u22122;3\n4;5;600\u00a0\n",
                               "1,5 -2 3\n4 5 600,0\n",
                               "1,5\t-2\t3\n4\t5\t600\n",
                               "\"1,5\",-2,3\n4,5,600\n",
                               "\"1.5\",\"-2\",\"3\"\n\"4\",\"5\",\"600\"\n",
                               "Permeability; mD, 2024\n\na,b,c\n1.5,-2,3\n,,\n4,5,600\n,,\n",
                               "Survey 2024 of the north field\nx1 x2 x3\n1.5 -2 3\n4 5 600\n",
                               "2024 survey,,\nDate:,2024-03-01,\n1.5,-2,3\n4,5,600\n",
                               "# 1,2,3\n1.5,-2,3,,\n% note\n4,5,600,,\n",
                               ";;;\n;1,5;-2;3\n;4;5;600\n",
                               ",0,1,2\n0,1.5,-2,3\n1,4,5,600\n",
                               "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,5,600\n",
                               ",a,b,c\nnorth,1.5,-2,3\nsouth,4,5,600\n",
                               utf16(u"\ufeffT\u00edtulo\r\n1.5\t-2\t3\r\n4\t5\t600\r\n", false),
                               utf16(u"\ufeff1.5\t\u22122\t3\r\n4\t5\t600\r\n", true)};
  for (const std::string& text : forms) {
    SCOPED_TRACE(text);
    EXPECT_THAT(values_of(open("a.csv", text, kBottom)), ElementsAre(1.5, -2, 3, 4, 5, 600));
    EXPECT_THAT(values_of(open("a.TXT", text, kTop), Extent{3, 2}), ElementsAre(4, 5, 600, 1.5, -2, 3));
  }
  EXPECT_THAT(values_of(open("a.csv", "TRUE,FALSE\nfalse,True\n", kBottom)), ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(values_of(open("a.csv", "0,1,2\n3,4,5\n", kBottom)), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(values_of(open("a.csv", "1,234;2\n")), ElementsAre(1.234, 2));
  for (const char* text :
       {"\"1,002,300.5\",2", "1.002.300,5;2", "1\u00a0002\u202f300,5;2", "1'002'300.5;2"}) {
    EXPECT_THAT(values_of(open("a.csv", text)), ElementsAre(1002300.5, 2));
  }
}

TEST_F(Tables, NameWhatIsWrongOrAmbiguous) {
  expect_refusal("a.csv", "1,2,3\n4,5,6\n", "first_row: top");
  const std::pair<std::string, const char*> faults[] = {
      {"1,2,3\n4,5\n7,8,9\n", "line 2 has 2 values, but line 1 has 3"},
      {"1,2,3\n4,,6\n", "line 2, column 2: the cell is empty"},
      {",2,3\n4,5,6\n", "line 1 has 2 from column 2"},
      {"a,b,c\r\n\r\n1,2,3\r\n4,5x,6\r\n", "line 4, column 2: '5x' is not a number"},
      {"l,2,3\n4,5,6\n", "line 1, column 1: 'l'"},
      {"#N/A,2,3\n4,5,6\n", "line 1, column 1: '#N/A'"},
      {"NA,NA,NA\n4,5,6\n", "line 1, column 1: 'NA'"},
      {"1,2,3\n4,5,6\nTotal,7,9\n", "line 3, column 1: 'Total'"},
      {"\"1,234\",2\n3,4\n", "decimal mark or a thousands separator"},
      {"1.234.567;2\n3;4\n", "without thousands separators"},
      {"1.234;2\n3;4\n", "decimal mark or a thousands separator"},
      {"a,b,c\n1.5,2,\n3,4,\n", "names a column that is empty"},
      {"1,5;2\n3.5;4\n", "one decimal mark"},
      {"1,5\n2,25\n3,0\n", "one column with decimal commas"},
      {"0,1,2\n1.5,2,3\n4,5,6\n", "header that numbers the columns"},
      {"row,a,b\n1,2.5,3\n2,5,6\n", "first column may label the rows"},
      {"only words\n", "no numbers"},
      {std::string("1,2\0,3", 6), "not text"}};
  for (const auto& [text, words] : faults) expect_refusal("a.csv", text, words, kBottom);
}

TEST_F(Tables, InDoubtAreSettledByTheGrid) {
  EXPECT_THAT(values_of(open("a.csv", "1,5\n2,25\n", kBottom), Extent{2, 2}), ElementsAre(1, 5, 2, 25));
  EXPECT_THAT(values_of(open("a.csv", "0,1,2\n1.5,2,3\n", kBottom), Extent{3, 2}),
              ElementsAre(0, 1, 2, 1.5, 2, 3));
}

}  // namespace
}  // namespace gridsolve
