// Writes input files byte by byte, and reads them as a config would.
#pragma once

#include <gmock/gmock.h>

#include <cstring>

#include "io/fields/field_file.hpp"
#include "solvers/errors.hpp"
#include "tests/end_to_end/support/sandbox.hpp"
#include "tests/support/spool_limit.hpp"

namespace gridsolve {

using Values = std::vector<double>;

class Files : public testing::Test {
 protected:
  FileField open(const std::string& name, const std::string& bytes, FieldFile keys = {}) const {
    sandbox.write(name, bytes);
    keys.path = sandbox.path(name);
    return FileField(keys);
  }

  // From y = 0 up. Every rectangle of a small array must agree with the whole.
  static Values values_of(const FileField& file, std::optional<Extent> size = {}) {
    const Grid grid{size ? *size : file.shape()};
    const InputField field = file.on_grid(grid.size);
    Values all(grid.size.count());
    field.sampler({grid, whole(grid.size)}, all.data());
    for (Index corner = 1; corner < lesser(grid.size.count(), 12); ++corner) {
      const Index x = corner % grid.size.nx, y = corner / grid.size.nx;
      for (const Rect area : {Rect{x, y, grid.size.nx, grid.size.ny}, {0, 0, x + 1, y + 1}}) {
        Values part(area.count());
        field.sampler({grid, area}, part.data());
        for (Index j = area.y0; j < area.y1; ++j) {
          EXPECT_EQ(
              std::memcmp(&part[area.offset(area.x0, j)], &all[j * grid.size.nx + area.x0], 8 * area.width()),
              0);
        }
      }
    }
    return all;
  }

  void expect_refusal(const std::string& name, const std::string& bytes, const std::string& words,
                      const FieldFile& keys = {}) const {
    EXPECT_THAT([&] { values_of(open(name, bytes, keys)); },
                testing::ThrowsMessage<InputError>(
                    testing::AllOf(testing::HasSubstr(name), testing::HasSubstr(words))))
        << bytes.substr(0, 80);
  }

  Sandbox sandbox;
};

template <class T>
std::string bytes_of(const std::vector<T>& values, bool swap = false) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  for (auto at = bytes.begin(); swap && at != bytes.end(); at += sizeof(T)) std::reverse(at, at + sizeof(T));
  return bytes;
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortran = false, int version = 1);

struct Png {
  Extent size;
  int type, bits;
  std::vector<int> samples;  // from the top row down
  bool interlaced = false;
  std::vector<unsigned char> palette = {}, palette_alpha = {};

  std::string bytes() const;
};

}  // namespace gridsolve
