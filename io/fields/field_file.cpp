#include "io/fields/field_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/fields/array.hpp"
#include "io/text/words.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

using namespace std::string_view_literals;

constexpr Index kMostValues = Index{1} << 48;

enum class Format { kHdf5, kNpy, kPng, kText };

// A signature outranks the name. HDF5's need not come first in its file, so the library looks for that.
Format format_of(const SourceFile& file) {
  const std::string start = file.bytes(0, 8), extension = lowercase(file.path().extension().string());
  if (start.starts_with("\x89HDF")) return Format::kHdf5;
  if (start.starts_with("\x93NUMPY")) return Format::kNpy;
  if (start.starts_with("\x89PNG")) return Format::kPng;
  constexpr std::pair<std::string_view, const char*> kForeign[] = {
      {"\xff\xd8\xff", "a JPEG picture. Save it as PNG"},
      {"GIF8", "a GIF picture. Save it as PNG"},
      {"II*\0"sv, "a TIFF picture. Save it as PNG"},
      {"MM\0*"sv, "a TIFF picture. Save it as PNG"},
      {"PK\3\4",
       "a zip archive, as .npz, .xlsx and .ods files are. Save one array as .npy, or one sheet as CSV"},
      {"\xd0\xcf\x11\xe0", "an Excel workbook. Save one sheet as CSV"},
      {"\x1f\x8b", "compressed with gzip. Unpack it"}};
  for (const auto& [signature, what] : kForeign) {
    if (start.starts_with(signature)) file.refuse(fmt::format("the file is {}", what));
  }
  const auto named = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, extension) > 0;
  };
  if (named({".h5", ".hdf5", ".hdf", ".mat"})) return Format::kHdf5;
  if (named({".csv", ".txt", ".tsv", ".dat"})) return Format::kText;
  if (named({".npy", ".png"})) {
    file.refuse(fmt::format("this is not a {} file: it does not start as one does",
                            extension == ".png" ? "PNG" : "NumPy .npy"));
  }
  file.refuse("the format is not known. A field comes from .h5, .npy, .png, .csv or .txt");
}

// An array whose first row is the top one.
class Flipped final : public Array {
 public:
  explicit Flipped(std::unique_ptr<Array> stored) : stored_(std::move(stored)) {
    shape = stored_->shape;
    doubt = stored_->doubt;
    note = stored_->note;
  }

  void read(Rect area, double* out) const override {
    stored_->read({area.x0, shape.ny - area.y1, area.x1, shape.ny - area.y0}, out);
    const Index n = area.width();
    for (double *low = out, *high = out + area.count() - n; low < high; low += n, high -= n) {
      std::swap_ranges(low, low + n, high);
    }
  }

 private:
  std::unique_ptr<Array> stored_;
};

std::unique_ptr<Array> open_array(const FieldFile& keys) {
  SourceFile file(keys.path);
  const Format format = format_of(file);
  if (keys.dataset && format != Format::kHdf5) file.refuse("`dataset` applies only to an HDF5 file");
  if ((keys.color || keys.range) && format != Format::kPng)
    file.refuse("`color` and `range` apply only to a PNG picture");
  std::unique_ptr<Array> array;
  if (format == Format::kText) {
    array = read_table(file);
    if (!keys.first_row && array->shape.ny > 1) {
      file.refuse(
          "a text table could be meant either way up. Add `first_row: top` if it is laid out as a map is, "
          "or `first_row: bottom` if its first line is at the lowest y");
    }
  } else if (format == Format::kPng) {
    array = read_png(file, keys);
  } else {
    array = format == Format::kNpy ? read_npy(std::move(file))
                                   : read_hdf5_array(std::move(file), keys.dataset.value_or("/u"));
  }
  const FirstRow first_row =
      keys.first_row.value_or(format == Format::kPng ? FirstRow::kTop : FirstRow::kBottom);
  return first_row == FirstRow::kTop ? std::make_unique<Flipped>(std::move(array)) : std::move(array);
}

std::string describe(Extent shape) {
  return fmt::format("{}x{}, shape ({}, {})", shape.nx, shape.ny, shape.ny, shape.nx);
}

}  // namespace

Extent shape_from(std::vector<Index> dimensions, const SourceFile& file) {
  const std::string stated = fmt::format("the array has shape ({})", fmt::join(dimensions, ", "));
  if (std::ranges::count(dimensions, 0) > 0) file.refuse(stated + ", so it is empty");
  if (dimensions.size() > 2) std::erase(dimensions, 1);
  if (dimensions.size() > 2) file.refuse(stated + ", but a field has two dimensions");
  dimensions.insert(dimensions.begin(), 2 - dimensions.size(), 1);
  const Extent shape{dimensions[1], dimensions[0]};
  if (shape.nx < 0 || shape.ny < 0 || shape.nx > kMostValues / shape.ny)
    file.refuse(stated + ", which is past the limit of 2^48 values");
  return shape;
}

FileField::FileField(const FieldFile& file)
    : origin_((file.origin.empty() ? "" : file.origin + ": ") + file.path.string()) {
  try {
    array_ = open_array(file);
  } catch (const InputError& error) {
    throw InputError((file.origin.empty() ? "" : file.origin + ": ") + error.what());
  }
}

Extent FileField::shape() const {
  if (array_->doubt.empty()) return array_->shape;
  throw InputError(fmt::format(
      "{}: the table seems to be {}x{}, but {}. If it is right as it is, give grid.nx and grid.ny", origin_,
      array_->shape.nx, array_->shape.ny, array_->doubt));
}

void FileField::refuse_shape(const std::string& wanted, Extent grid) const {
  const Extent shape = array_->shape;
  const bool swapped = shape == Extent{grid.ny, grid.nx};
  throw InputError(
      fmt::format("{}: the array is {}, but {}{}{}", origin_, describe(shape), wanted,
                  swapped ? ". The two are swapped: an array has ny rows of nx columns, so transpose it" : "",
                  array_->doubt.empty() ? "" : ". Note that " + array_->doubt));
}

InputField FileField::on_grid(Extent grid) const {
  if (array_->shape != grid) refuse_shape("the grid is " + describe(grid), grid);
  const auto sampler = [array = array_](const Places& places, double* out) { array->read(places.area, out); };
  return {0, sampler, origin_, array_->note};
}

InputField FileField::on_edge(Extent grid, Side side) const {
  if (array_->shape == grid) return on_grid(grid);
  const bool upright = side == kLeft || side == kRight;
  const Index points = upright ? grid.ny : grid.nx;
  if (array_->shape != Extent{points, 1} && array_->shape != Extent{1, points}) {
    refuse_shape(fmt::format("the {} edge takes a row or column of {} values, or an array of the grid's {}",
                             kSideNames[side], points, describe(grid)),
                 grid);
  }
  const auto sampler = [array = array_, upright](const Places& places, double* out) {
    const Index from = upright ? places.area.y0 : places.area.x0,
                to = upright ? places.area.y1 : places.area.x1;
    array->read(array->shape.ny == 1 ? Rect{from, 0, to, 1} : Rect{0, from, 1, to}, out);
  };
  return {0, sampler, origin_};
}

}  // namespace gridsolve
