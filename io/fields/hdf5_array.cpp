#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "io/fields/raw_array.hpp"
#include "io/hdf5/read.hpp"
#include "io/result/format.hpp"

namespace gridsolve {
namespace {

// The datasets in a file's first few objects, for a message.
std::string list_datasets(hid_t file) {
  std::vector<std::string> names;
  const auto visit = [](hid_t root, const char* name, const H5L_info_t* link, void* found) -> herr_t {
    auto& list = *static_cast<std::vector<std::string>*>(found);
    if (link->type == H5L_TYPE_HARD && Handle(H5Dopen2(root, name, H5P_DEFAULT)).valid()) {
      list.push_back(std::string("/") + name);
    }
    return list.size() < 12 ? 0 : 1;
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, &names);
  return names.empty() ? "It has none"
                       : fmt::format("Choose one with `dataset:`, such as {}", fmt::join(names, ", "));
}

// The usual types can be read past the library, and so on many threads at once.
std::optional<Element> plain_element(hid_t type) {
  const auto is = [&](std::initializer_list<hid_t> types) {
    return std::ranges::any_of(types, [&](hid_t other) { return H5Tequal(type, other) > 0; });
  };
  const auto bytes = static_cast<Index>(H5Tget_size(type));
  const bool big_endian = H5Tget_order(type) == H5T_ORDER_BE;
  if (is({H5T_IEEE_F32LE, H5T_IEEE_F32BE, H5T_IEEE_F64LE, H5T_IEEE_F64BE}))
    return element_of('f', bytes, big_endian);
  if (H5Tget_class(type) != H5T_INTEGER || H5Tget_precision(type) != 8 * H5Tget_size(type))
    return std::nullopt;
  return element_of(H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i', bytes, big_endian);
}

// Each thread reads its own thin bands of rows. The default cache would decompress their chunks for each
// afresh.
Handle cached_access(hid_t dataset, const std::vector<Index>& dimensions) {
  Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  const int rank = H5Pget_chunk(Handle(H5Dget_create_plist(dataset)), H5S_MAX_RANK, chunk.data());
  std::size_t row_of_chunks = H5Tget_size(Handle(H5Dget_type(dataset)));
  bool past_y = false;
  for (int d = 0; d < rank; ++d) {
    row_of_chunks *= past_y ? dimensions[d] + chunk[d] - 1 : chunk[d];
    past_y |= dimensions[d] > 1;
  }
  constexpr std::size_t kSlots = 65521, kLeastBytes = 8 << 20;
  H5Pset_chunk_cache(access, kSlots, std::max(kLeastBytes, 2 * row_of_chunks * omp_get_max_threads()), 0);
  return access;
}

// Any other dataset: chunked, compressed, or of an unusual type.
class SlabArray final : public Array {
 public:
  SlabArray(SourceFile file, Handle dataset, std::vector<Index> dimensions)
      : file_(std::move(file)), dataset_(std::move(dataset)), dimensions_(std::move(dimensions)) {
    shape = shape_from(dimensions_, file_);
  }

  void read(Rect area, double* out) const override {
    // Dimensions of 1 aside, the last is x and the one before it y.
    std::vector<hsize_t> start(dimensions_.size(), 0), count(dimensions_.size(), 1);
    bool is_x = shape.nx > 1;
    for (Index d = std::ssize(dimensions_) - 1; d >= 0; --d) {
      if (dimensions_[d] == 1) continue;
      start[d] = is_x ? area.x0 : area.y0;
      count[d] = is_x ? area.width() : area.height();
      is_x = false;
    }
    const auto lock = lock_hdf5();
    file_.check_unchanged();
    const Handle stored(H5Dget_space(dataset_));
    const Handle dense(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    if (!count.empty())
      H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
    if (H5Dread(dataset_, H5T_NATIVE_DOUBLE, dense, stored, H5P_DEFAULT, out) < 0) {
      file_.refuse("the dataset is damaged, or compressed in a way that is not installed (" + hdf5_failure() +
                   ")");
    }
  }

 private:
  SourceFile file_;
  Handle dataset_;
  std::vector<Index> dimensions_;
};

}  // namespace

std::unique_ptr<Array> read_hdf5_array(SourceFile file, const std::string& name) {
  const auto lock = lock_hdf5();
  Handle root = open_hdf5(file.path());
  // Other programs have a format_version too, but not gridsolve's counters.
  if (read_attributes(root, "/").contains("format_version") && has_object(root, "counters"))
    root = open_result(file.path());
  Handle dataset(H5Dopen2(root, name.c_str(), H5P_DEFAULT));
  if (!dataset.valid()) file.refuse(fmt::format("there is no dataset {}. {}", name, list_datasets(root)));

  const Handle type(H5Dget_type(dataset));
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) {
    file.refuse(fmt::format("dataset {} does not hold real, integer or boolean values", name));
  }
  std::vector<Index> dimensions = dataset_shape(root, name);
  if (H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))) == 0) dimensions = {0};

  H5O_info_t root_info{}, dataset_info{};
  H5Oget_info2(root, &root_info, H5O_INFO_BASIC);
  H5Oget_info2(dataset, &dataset_info, H5O_INFO_BASIC);
  const auto offset = static_cast<Index>(H5Dget_offset(dataset));
  const bool in_place =
      offset > 0 && H5Dget_storage_size(dataset) > 0 && root_info.fileno == dataset_info.fileno;
  if (const auto element = plain_element(type); element && in_place) {
    const Extent shape = shape_from(dimensions, file);
    return raw_array(std::move(file), offset, shape, *element, false);
  }
  const Handle access = cached_access(dataset, dimensions);
  dataset = {};  // a dataset keeps its cache for as long as it is open
  dataset = Handle(H5Dopen2(root, name.c_str(), access));
  return std::make_unique<SlabArray>(std::move(file), std::move(dataset), std::move(dimensions));
}

}  // namespace gridsolve
