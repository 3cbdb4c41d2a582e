#pragma once

#include "io/hdf5/handle.hpp"
#include "layouts/geometry.hpp"

namespace gridsolve {

// The dataspaces that move a rectangle of a 2D dataset to or from a dense array. Hold the lock.
struct Slab {
  Slab(hid_t dataset, Rect area) : file(H5Dget_space(dataset)) {
    const hsize_t start[] = {hsize_t(area.y0), hsize_t(area.x0)};
    const hsize_t count[] = {hsize_t(area.height()), hsize_t(area.width())};
    H5Sselect_hyperslab(file, H5S_SELECT_SET, start, nullptr, count, nullptr);
    memory = Handle(H5Screate_simple(2, count, nullptr));
  }

  Handle file, memory;
};

}  // namespace gridsolve
