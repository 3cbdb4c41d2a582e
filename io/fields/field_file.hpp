// Fields that come from a file: HDF5, .npy, a text table or a picture.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "solvers/problem.hpp"

namespace gridsolve {

enum class FirstRow { kBottom, kTop };

// What the config says of one.
struct FieldFile {
  std::filesystem::path path;
  std::optional<std::string> dataset = {};
  std::optional<FirstRow> first_row = {};
  std::optional<std::string> color = {};            // "#rrggbb" or "#rgb"
  std::optional<std::array<double, 2>> range = {};  // the values of black and white
  std::string origin = {};                          // starts every message: "wall.yaml:7: equation.source"
};

class Array;

// An open file. Its fields keep it open. Every fault is an InputError: a file that is missing, damaged or too
// large, a key that does not suit its format, or the wrong shape.
class FileField {
 public:
  explicit FileField(const FieldFile& file);

  // To size a grid by. Refuses a table whose shape is in doubt.
  Extent shape() const;

  // The array must have the grid's shape.
  InputField on_grid(Extent grid) const;
  // A single row or column gives one value for each point along the edge, in order of rising x or y. An array
  // of the grid's shape gives its outermost points.
  InputField on_edge(Extent grid, Side side) const;

 private:
  [[noreturn]] void refuse_shape(const std::string& wanted, Extent grid) const;

  std::shared_ptr<const Array> array_;
  std::string origin_;
};

}  // namespace gridsolve
