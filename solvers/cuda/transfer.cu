// Converts between a layout and dense rows on the device, so that the bus carries only what is asked for.
#include "solvers/cuda/transfer.hpp"

#include "solvers/cuda/for_each.cuh"

namespace gridsolve::cuda {
namespace {

template <class T>
struct Gather {
  const T* field;
  Locator at;
  Rect area;
  double* dense;

  __device__ void operator()(Index x, Index y) const { dense[area.offset(x, y)] = field[at(x, y)]; }
};

template <class T>
struct Scatter {
  const double* dense;
  Locator at;
  Rect area;
  T* field;

  __device__ void operator()(Index x, Index y) const { field[at(x, y)] = dense[area.offset(x, y)]; }
};

}  // namespace

template <class T>
void gather(const T* field, const Locator& at, Rect area, double* dense) {
  for_each(area, Gather<T>{field, at, area, dense});
}

template <class T>
void scatter(const double* dense, const Locator& at, Rect area, T* field) {
  for_each(area, Scatter<T>{dense, at, area, field});
}

template void gather(const float*, const Locator&, Rect, double*);
template void gather(const double*, const Locator&, Rect, double*);
template void scatter(const double*, const Locator&, Rect, float*);
template void scatter(const double*, const Locator&, Rect, double*);

}  // namespace gridsolve::cuda
