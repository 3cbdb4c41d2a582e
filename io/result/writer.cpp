#include "io/result/writer.hpp"

#include <hdf5_hl.h>

#include <algorithm>

#include "io/hdf5/read.hpp"
#include "io/hdf5/slab.hpp"
#include "io/result/format.hpp"
#include "solvers/errors.hpp"
#include "solvers/scratch.hpp"

namespace gridsolve {
namespace {

void check(herr_t status) {
  if (status < 0) throw MachineError(hdf5_failure());
}

Handle made(hid_t id) {
  if (id < 0) throw MachineError(hdf5_failure());
  return Handle(id);
}

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  return sizeof(T) == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
}

// No dimensions make a scalar.
Handle space_of(const std::vector<hsize_t>& dimensions) {
  return made(H5Screate_simple(static_cast<int>(dimensions.size()), dimensions.data(), nullptr));
}

Handle open_group(hid_t file, const std::string& path) {
  if (has_object(file, path)) return made(H5Gopen2(file, path.c_str(), H5P_DEFAULT));
  const Handle links = made(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(links, 1));
  return made(H5Gcreate2(file, path.c_str(), links, H5P_DEFAULT, H5P_DEFAULT));
}

void put(hid_t object, const std::string& name, hid_t type, const std::vector<hsize_t>& dimensions,
         const void* values) {
  const Handle naming = made(H5Pcreate(H5P_ATTRIBUTE_CREATE));
  check(H5Pset_char_encoding(naming, H5T_CSET_UTF8));
  check(H5Awrite(made(H5Acreate2(object, name.c_str(), type, space_of(dimensions), naming, H5P_DEFAULT)),
                 type, values));
}

template <class T>
void put(hid_t object, const std::string& name, const T& number) {
  put(object, name, type_of<T>(), {}, &number);
}

template <class T>
void put(hid_t object, const std::string& name, const std::vector<T>& numbers) {
  put(object, name, type_of<T>(), {numbers.size()}, numbers.data());
}

Handle text_type(std::size_t length) {
  Handle type = made(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, length));
  check(length == H5T_VARIABLE ? H5Tset_cset(type, H5T_CSET_UTF8) : H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

void put(hid_t object, const std::string& name, const std::string& text) {
  const char* characters = text.c_str();
  put(object, name, text_type(H5T_VARIABLE), {}, &characters);
}

template <class T>
Handle new_dataset(hid_t group, const char* name, const std::vector<hsize_t>& dimensions) {
  return made(
      H5Dcreate2(group, name, type_of<T>(), space_of(dimensions), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

// A dataset of value(0), value(1), ...
template <class Value>
Handle write_series(hid_t group, const char* name, Index count, Value value) {
  using T = decltype(value(0));
  std::vector<T> values(count);
  for (Index i = 0; i < count; ++i) values[i] = value(i);
  Handle dataset = new_dataset<T>(group, name, {values.size()});
  if (count > 0) check(H5Dwrite(dataset, type_of<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return dataset;
}

// One thread gathers a piece while another writes.
template <class T>
Handle stream(hid_t file, const std::string& name, Extent size, const FieldReader& read) {
  auto lock = lock_hdf5();
  Handle dataset = new_dataset<T>(file, name.c_str(), {hsize_t(size.ny), hsize_t(size.nx)});
  lock.unlock();
  const std::vector<Rect> pieces = chunks_of(whole(size));
  parallel_for(std::ssize(pieces), [&](Index i) {
    const Index count = pieces[i].count();
    Scratch values(count);
    read(pieces[i], values.data());
    const void* data = values.data();
    std::optional<Scratch<T>> narrowed;
    if constexpr (!std::is_same_v<T, double>) {
      std::copy_n(values.data(), count, narrowed.emplace(count).data());
      data = narrowed->data();
    }
    const auto writing = lock_hdf5();
    const Slab slab(dataset, pieces[i]);
    check(H5Dwrite(dataset, type_of<T>(), slab.memory, slab.file, H5P_DEFAULT, data));
  });
  return dataset;
}

}  // namespace

ResultWriter::ResultWriter(const std::filesystem::path& path, const Grid& grid) : grid_(grid) {
  const auto lock = lock_hdf5();
  const Handle access = made(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // Without this buffer a failed write shows at once, and not in a destructor.
  check(H5Pset_sieve_buf_size(access, 0));
  file_ = made(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  put(file_, "format_version", kFormatVersion);
  check(H5DSset_scale(write_series(file_, "x", grid.size.nx, [&](Index i) { return grid.x(i); }), "x"));
  check(H5DSset_scale(write_series(file_, "y", grid.size.ny, [&](Index j) { return grid.y(j); }), "y"));
}

void ResultWriter::field(const std::string& name, const FieldReader& values, Element element) {
  const auto write = element == Element::kFloat64   ? stream<double>
                     : element == Element::kFloat32 ? stream<float>
                                                    : stream<std::int32_t>;
  const Handle dataset = write(file_, name, grid_.size, values);
  const auto lock = lock_hdf5();
  check(H5DSattach_scale(dataset, made(H5Dopen2(file_, "y", H5P_DEFAULT)), 0));
  check(H5DSattach_scale(dataset, made(H5Dopen2(file_, "x", H5P_DEFAULT)), 1));
  if (!has_object(file_, "VTKHDF")) describe_grid();
  const Handle points = open_group(file_, "VTKHDF/PointData");
  if (grid_.size.ny > 1) return check(H5Olink(dataset, points, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  // VTK reads a single row only from a dataset of one dimension.
  const std::vector<double> row = read_dataset(file_, name);
  write_series(points, name.c_str(), grid_.size.nx, [&](Index i) { return row[i]; });
}

void ResultWriter::history(std::span<const Check> checks) {
  const auto lock = lock_hdf5();
  const Handle group = open_group(file_, "history");
  const auto series = [&](const char* name, auto member) {
    return write_series(group, name, std::ssize(checks), [&](Index i) { return checks[i].*member; });
  };
  const Handle iteration = series("iteration", &Check::iteration);
  check(H5DSset_scale(iteration, "iteration"));
  check(H5DSattach_scale(series("norm", &Check::norm), iteration, 0));
  check(H5DSattach_scale(series("seconds", &Check::seconds), iteration, 0));
}

void ResultWriter::attributes(const std::string& group, const Facts& facts) {
  const auto lock = lock_hdf5();
  const Handle object = open_group(file_, group);
  for (const auto& entry : facts) {
    std::visit([&](const auto& value) { put(object, entry.first, value); }, entry.second);
  }
}

void ResultWriter::close() {
  const auto lock = lock_hdf5();
  check(H5Fclose(file_.release()));
}

void ResultWriter::describe_grid() {
  const Handle group = open_group(file_, "VTKHDF");
  constexpr std::string_view kType = "ImageData";
  put(group, "Type", text_type(kType.size()), {}, kType.data());
  put(group, "Version", std::vector<Index>{1, 0});
  put(group, "WholeExtent", std::vector<Index>{0, grid_.size.nx - 1, 0, grid_.size.ny - 1, 0, 0});
  put(group, "Origin", std::vector<double>{grid_.x(0), grid_.y(0), 0});
  put(group, "Spacing", std::vector<double>{grid_.dx(), grid_.dy(), 1});
  put(group, "Direction", std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1});
}

}  // namespace gridsolve
