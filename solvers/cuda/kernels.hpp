// The three ways to run the stages of a pass on the GPU.
#pragma once

#include <memory>
#include <span>

#include "solvers/cuda/locator.hpp"
#include "solvers/cuda/runtime.hpp"
#include "solvers/operator.hpp"
#include "solvers/pass.hpp"

namespace gridsolve::cuda {

inline constexpr int kDeepestFuse = 32;

// The equations, in device memory, and how they are relaxed.
template <class T>
struct Equations {
  Operator<T> op;
  Locator at;
  Form form;
  T omega, square_scale;
};

struct Combine {
  Norm norm;

  GRIDSOLVE_HD double operator()(double a, double b) const { return combine(norm, a, b); }
};

// Where a pass gathers its checks: `slots` partial totals for each, from zero. No two blocks of a launch
// share a slot, so there are no atomics and the order is fixed.
struct Checks {
  Norm norm;
  Rect area;  // see Pass::area
  double* partials;
  Index slots;

  GRIDSOLVE_HD void add(int check, Index slot, double total) const {
    double& partial = partials[check * slots + slot];
    partial = combine(norm, partial, total);
  }
};

// Joins the slots of each of `count` checks into `totals`, on the device.
void fold_checks(const Checks& checks, int count, double* totals);

template <class T>
class StageKernel {
 public:
  virtual ~StageKernel() = default;

  // The most stages that one run() takes.
  virtual int most_stages() const = 0;
  // The slots that a run of that many stages adds to.
  virtual Index slots(int stages) = 0;
  // Reads `from` and, if a stage updates, leaves the result in `to`. In-place kernels take the same for both.
  virtual void run(std::span<const Stage> stages, const Checks& checks, const T* from, T* to) = 0;
  virtual bool in_place() const { return false; }
  // Its name, shape, registers, shared memory and occupancy.
  virtual Facts facts(int stages) const = 0;
};

// One stage of Jacobi, of a colour or of the residual.
template <class T>
std::unique_ptr<StageKernel<T>> make_tile_kernel(const Gpu& gpu, const Equations<T>& equations,
                                                 Extent threads);

// Many such stages for one trip through memory.
template <class T>
std::unique_ptr<StageKernel<T>> make_stream_kernel(const Gpu& gpu, const Equations<T>& equations);

// Gauss-Seidel sweeps in serial order.
template <class T>
std::unique_ptr<StageKernel<T>> make_wavefront_kernel(const Gpu& gpu, const Equations<T>& equations);

}  // namespace gridsolve::cuda
