// Reads the small parts of an HDF5 file. Paths are from `location`; these take the lock themselves.
#pragma once

#include <string>
#include <vector>

#include "io/hdf5/handle.hpp"
#include "solvers/facts.hpp"

namespace gridsolve {

bool has_object(hid_t location, const std::string& path);

// An object's attributes that are numbers, arrays of numbers or text. None if there is no such object.
Facts read_attributes(hid_t location, const std::string& path);

// A dataset's dimensions, slowest first. Throws InputError if there is no such dataset.
std::vector<std::int64_t> dataset_shape(hid_t location, const std::string& path);

// A whole dataset, in row-major order. Throws InputError if it cannot be read as numbers.
std::vector<double> read_dataset(hid_t location, const std::string& path);

}  // namespace gridsolve
