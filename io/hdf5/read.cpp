#include "io/hdf5/read.hpp"

#include <optional>

#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

std::optional<Fact> read_text(hid_t attribute, hid_t type) {
  if (H5Tis_variable_str(type) > 0) {
    char* characters = nullptr;
    if (H5Aread(attribute, type, &characters) < 0 || characters == nullptr) return std::nullopt;
    std::string text = characters;
    H5free_memory(characters);
    return text;
  }
  std::string text(H5Tget_size(type) + 1, '\0');
  if (H5Aread(attribute, type, text.data()) < 0) return std::nullopt;
  return text.substr(0, text.find('\0'));
}

std::optional<Fact> read_fact(hid_t attribute) {
  const Handle type(H5Aget_type(attribute)), space(H5Aget_space(attribute));
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  const bool scalar = H5Sget_simple_extent_type(space) == H5S_SCALAR;
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_STRING && count == 1) return read_text(attribute, type);
  if (kind == H5T_INTEGER && scalar) {
    std::int64_t value = 0;
    return H5Aread(attribute, H5T_NATIVE_INT64, &value) < 0 ? std::nullopt : std::optional<Fact>(value);
  }
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || count <= 0) return std::nullopt;
  std::vector<double> values(count);
  if (H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) < 0) return std::nullopt;
  return scalar ? Fact(values[0]) : Fact(values);
}

InputError unreadable(hid_t location, const std::string& path) {
  const std::string reason = hdf5_failure();
  std::string file(4096, '\0');
  H5Fget_name(location, file.data(), file.size());
  return InputError{file.substr(0, file.find('\0')) + ": cannot read " + path + " (" + reason + ")"};
}

Handle open_dataset(hid_t location, const std::string& path) {
  Handle dataset(H5Dopen2(location, path.c_str(), H5P_DEFAULT));
  if (!dataset.valid()) throw unreadable(location, path);
  return dataset;
}

}  // namespace

bool has_object(hid_t location, const std::string& path) {
  const auto lock = lock_hdf5();
  return Handle(H5Oopen(location, path.c_str(), H5P_DEFAULT)).valid();
}

Facts read_attributes(hid_t location, const std::string& path) {
  const auto lock = lock_hdf5();
  const Handle object(H5Oopen(location, path.c_str(), H5P_DEFAULT));
  std::vector<std::string> names;
  const auto list = [](hid_t, const char* name, const H5A_info_t*, void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  if (object.valid()) H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, list, &names);
  Facts facts;
  for (const std::string& name : names) {
    if (auto fact = read_fact(Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT)))) facts[name] = *fact;
  }
  return facts;
}

std::vector<std::int64_t> dataset_shape(hid_t location, const std::string& path) {
  const auto lock = lock_hdf5();
  const Handle space(H5Dget_space(open_dataset(location, path)));
  hsize_t dimensions[H5S_MAX_RANK];
  const int rank = H5Sget_simple_extent_dims(space, dimensions, nullptr);
  if (rank < 0) throw unreadable(location, path);
  return {dimensions, dimensions + rank};
}

std::vector<double> read_dataset(hid_t location, const std::string& path) {
  const auto lock = lock_hdf5();
  const Handle dataset = open_dataset(location, path), space(H5Dget_space(dataset));
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  if (count < 0) throw unreadable(location, path);
  std::vector<double> values(count);
  if (count > 0 && H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
    throw unreadable(location, path);
  }
  return values;
}

}  // namespace gridsolve
