#include "io/table/stored_field.hpp"

#include "io/hdf5/read.hpp"
#include "io/hdf5/slab.hpp"
#include "io/result/format.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {

StoredField::StoredField(const std::filesystem::path& path) : path_(path), file_(open_result(path)) {
  if (!has_object(file_, "u"))
    throw InputError(path.string() + ": it has no /u, as it was written with --no-field");
  const std::vector<Index> shape = dataset_shape(file_, "u");
  if (shape.size() != 2 || shape[0] * shape[1] == 0)
    throw InputError(path.string() + ": /u is not a 2D array");
  size_ = {shape[1], shape[0]};
  const auto lock = lock_hdf5();
  dataset_ = Handle(H5Dopen2(file_, "u", H5P_DEFAULT));
}

Grid StoredField::grid() const {
  const Facts image = read_attributes(file_, "VTKHDF");
  const auto found = image.find("Spacing");
  const auto* spacing = found != image.end() ? std::get_if<std::vector<double>>(&found->second) : nullptr;
  if (spacing == nullptr || spacing->size() < 2 || !((*spacing)[0] > 0 && (*spacing)[1] > 0)) {
    throw InputError(path_.string() + ": the spacing in /VTKHDF is missing or damaged");
  }
  return {size_, (*spacing)[0] * size_.nx, (*spacing)[1] * size_.ny};
}

void StoredField::read(Rect area, double* values) const {
  const auto lock = lock_hdf5();
  const Slab slab(dataset_, area);
  if (H5Dread(dataset_, H5T_NATIVE_DOUBLE, slab.memory, slab.file, H5P_DEFAULT, values) < 0) {
    throw InputError(path_.string() + ": /u is damaged (" + hdf5_failure() + ")");
  }
}

}  // namespace gridsolve
