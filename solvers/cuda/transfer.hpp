#pragma once

#include "solvers/cuda/locator.hpp"

namespace gridsolve::cuda {

// Between a field and a dense row-major copy of `area`, both on the device.
template <class T>
void gather(const T* field, const Locator& at, Rect area, double* dense);
template <class T>
void scatter(const double* dense, const Locator& at, Rect area, T* field);

}  // namespace gridsolve::cuda
