// .npy and HDF5, and what all formats share.

#include "io/hdf5/handle.hpp"
#include "tests/io/fields/files.hpp"

namespace gridsolve {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const Values kSix{1, 2, 3, 4, 5, 6};

using Npy = Files;

TEST_F(Npy, ReadsEveryTypeByteOrderAndOrder) {
  const auto check = [&]<class T>(const std::string& code, T last) {
    const Values expected{1, 2, 3, 4, 5, static_cast<double>(last)};
    for (const bool big : {false, true}) {
      const std::string type = (big ? ">" : "<") + code + std::to_string(sizeof(T));
      EXPECT_EQ(values_of(open("c.npy", npy(type, "(2, 3)", bytes_of<T>({1, 2, 3, 4, 5, last}, big)))),
                expected)
          << type;
      EXPECT_EQ(values_of(open("f.npy", npy(type, "(2, 3)", bytes_of<T>({1, 4, 2, 5, 3, last}, big), true))),
                expected)
          << type;
    }
  };
  check("f", -0.1);
  check("f", -0.1F);
  check("f", -0.1L);
  check("i", std::int8_t{-100});
  check("i", std::int16_t{-30000});
  check("i", std::int32_t{-2000000000});
  check("i", -(std::int64_t{1} << 60));
  check("u", std::uint8_t{200});
  check("u", std::uint16_t{60000});
  check("u", std::uint32_t{4000000000});
  check("u", std::uint64_t{1} << 63);
  EXPECT_THAT(values_of(open("b.npy", npy("|b1", "(3,)", bytes_of<char>({1, 0, 1})))), ElementsAre(1, 0, 1));
  EXPECT_THAT(
      values_of(open("h.npy", npy("<f2", "(4,)", bytes_of<std::uint16_t>({0x3e00, 0xfbff, 1, 0x7c00})))),
      ElementsAre(1.5, -65504, 0x1p-24, INFINITY));
}

TEST_F(Npy, ReadsEveryVersionAndDropsSpareDimensions) {
  for (const int version : {1, 2, 3}) {
    for (const char* shape : {"(2, 3)", "(1, 2, 3)", "(2,3,1)", "(2L, 3L)"}) {
      EXPECT_EQ(values_of(open("a.npy", npy("<f8", shape, bytes_of(kSix), false, version)), Extent{3, 2}),
                kSix);
    }
  }
  EXPECT_THAT(values_of(open("a.npy", npy("<f8", "(2, 3)", bytes_of(kSix)),
                             {.path = {}, .first_row = FirstRow::kTop})),
              ElementsAre(4, 5, 6, 1, 2, 3));
}

TEST_F(Npy, ReadsPastItsBuffers) {
  std::vector<float> by_rows, by_columns;
  for (int i = 0; i < 301 * 70; ++i) {
    const int row = i % 70, column = i / 70;
    by_rows.push_back(i);
    by_columns.push_back(row * 301 + column);
  }
  const Values expected(by_rows.begin(), by_rows.end());
  EXPECT_EQ(values_of(open("c.npy", npy("<f4", "(70, 301)", bytes_of(by_rows)))), expected);
  EXPECT_EQ(values_of(open("f.npy", npy("<f4", "(70, 301)", bytes_of(by_columns), true))), expected);
}

TEST_F(Npy, NamesWhatIsWrong) {
  const std::string data = bytes_of(kSix);
  expect_refusal("a.npy", npy("<f8", "(2, 4)", data), "truncated: its array needs 64 bytes, and 48");
  expect_refusal("a.npy", npy("<f8", "(2, 3)", data).substr(0, 30), "truncated");
  expect_refusal("a.npy", npy("<c16", "(1, 3)", data), "complex");
  expect_refusal("a.npy", npy("|O", "(2, 3)", data), "Python objects");
  expect_refusal("a.npy", npy("<f8", "(2, 3, 3)", data), "two dimensions");
  expect_refusal("a.npy", npy("<f8", "(0, 3)", ""), "empty");
  expect_refusal("a.npy", npy("<f8", "(4294967296, 4294967296)", data), "limit");
  expect_refusal("a.npy", npy("<f8", "(2, -3)", data), "'shape'");
  expect_refusal("a.npy", npy("<f8", "(2, 3)", data, false, 4), "version 4");
}

class Hdf5 : public Files {
 protected:
  // A file with kSix at `name`. `prepare` may set how the dataset is stored.
  std::string file_with(const char* name, hid_t type, const std::vector<hsize_t>& shape = {2, 3},
                        const std::function<void(hid_t)>& prepare = {},
                        std::int64_t format_version = 0) const {
    const Handle creation(H5Pcreate(H5P_FILE_CREATE)), storage(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_userblock(creation, 512);  // as MATLAB has
    if (prepare) prepare(storage);
    {
      const Handle file(H5Fcreate(sandbox.path("made").c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT));
      const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr)),
          scalar(H5Screate(H5S_SCALAR));
      const Handle dataset(H5Dcreate2(file, name, type, space, H5P_DEFAULT, storage, H5P_DEFAULT));
      if (H5Tget_class(type) != H5T_STRING)
        H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, kSix.data());
      if (format_version != 0) {
        const Handle counters(H5Gcreate2(file, "counters", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        H5Awrite(
            Handle(H5Acreate2(file, "format_version", H5T_NATIVE_INT64, scalar, H5P_DEFAULT, H5P_DEFAULT)),
            H5T_NATIVE_INT64, &format_version);
      }
    }
    return sandbox.read("made");
  }
};

TEST_F(Hdf5, ReadsAnyTypeAndStorage) {
  for (const std::vector<hsize_t>& shape :
       {std::vector<hsize_t>{2, 3}, {1, 2, 3}, {2, 3, 1}, {6}, {6, 1}, {1, 6, 1}}) {
    const auto compressed = [&](hid_t storage) {
      H5Pset_chunk(storage, static_cast<int>(shape.size()), shape.data());
      H5Pset_deflate(storage, 1);
    };
    for (const hid_t type :
         {H5T_IEEE_F64LE, H5T_IEEE_F32BE, H5T_STD_I16BE, H5T_STD_U8LE, H5T_NATIVE_LDOUBLE}) {
      EXPECT_EQ(values_of(open("a.h5", file_with("u", type, shape))), kSix);
      EXPECT_EQ(
          values_of(open("b.h5", file_with("k", type, shape, compressed), {.path = {}, .dataset = "k"})),
          kSix);
    }
  }
  EXPECT_EQ(open("a.h5", file_with("u", H5T_IEEE_F64LE)).shape(), (Extent{3, 2}));
}

TEST_F(Hdf5, NamesWhatIsWrong) {
  const std::string sound = file_with("u", H5T_IEEE_F64LE);
  expect_refusal("a.h5", sound.substr(0, sound.size() - 9), "truncated");
  expect_refusal("a.h5", "1,2,3\n", "not an HDF5 file");
  expect_refusal("a.h5", file_with("perm", H5T_IEEE_F64LE),
                 "no dataset /u. Choose one with `dataset:`, such as /perm");
  expect_refusal("a.h5", file_with("u", H5T_C_S1), "does not hold real");
  expect_refusal("a.h5", file_with("u", H5T_IEEE_F64LE, {2, 3}, {}, 2), "newer gridsolve");
}

TEST_F(Files, OfTheWrongShapeGiveBothShapes) {
  const FileField file =
      open("a.npy", npy("<f8", "(2, 3)", bytes_of(kSix)), {.path = {}, .origin = "wall.yaml:7"});
  EXPECT_THAT(
      [&] {
        file.on_grid({4, 2});
      },
      ThrowsMessage<InputError>(
          testing::ContainsRegex("^wall.yaml:7: .*a.npy: the array is 3x2.*the grid is 4x2, shape .2, 4.$")));
  EXPECT_THAT([&] { file.on_grid({2, 3}); }, ThrowsMessage<InputError>(HasSubstr("swapped")));
  EXPECT_THAT(
      [&] {
        file.on_edge({4, 5}, kLeft);
      },
      ThrowsMessage<InputError>(HasSubstr("column of 5 values")));
}

TEST_F(Files, GiveAnEdgeARowAColumnOrTheirRim) {
  const Grid grid{{2, 6}};
  for (const char* shape : {"(6,)", "(6, 1)"}) {
    Values out(3);
    open("a.npy", npy("<f8", shape, bytes_of(kSix)))
        .on_edge(grid.size, kRight)
        .sampler({grid, {1, 2, 2, 5}}, out.data());
    EXPECT_THAT(out, ElementsAre(3, 4, 5));
  }
  Values out(2);
  open("a.npy", npy("<f8", "(3, 2)", bytes_of(kSix)))
      .on_edge({2, 3}, kTop)
      .sampler({grid, {0, 2, 2, 3}}, out.data());
  EXPECT_THAT(out, ElementsAre(5, 6));
}

TEST_F(Files, ThatAreForeignAreNamed) {
  expect_refusal("a.png", "\xff\xd8\xff\xe0 JFIF", "JPEG");
  expect_refusal("a.npy", "PK\3\4", ".npz");
  expect_refusal("a.npy", "1 2 3", "not a NumPy");
  expect_refusal("a.png", "1 2 3", "not a PNG");
  expect_refusal("a.xyz", "1 2 3", "format is not known");
  expect_refusal("a.csv", "", "empty");
  expect_refusal("a.csv", "1 2 3", "only to a PNG", {.path = {}, .color = "#fff"});
  expect_refusal("a.csv", "1 2 3", "only to an HDF5", {.path = {}, .dataset = "u"});
  EXPECT_THAT([&] { FileField({sandbox.path("absent.npy")}); },
              ThrowsMessage<InputError>(HasSubstr("No such file")));
  EXPECT_THAT([&] { FileField({sandbox.path("")}); }, ThrowsMessage<InputError>(HasSubstr("folder")));
}

TEST_F(Files, ThatChangeUnderARunAreNoticed) {
  const FileField file = open("a.npy", npy("<f8", "(2, 3)", bytes_of(kSix)));
  sandbox.write("a.npy", npy("<f8", "(2, 4)", bytes_of(Values(8))));
  EXPECT_THAT([&] { values_of(file); }, ThrowsMessage<InputError>(HasSubstr("changed")));
}

}  // namespace
}  // namespace gridsolve
