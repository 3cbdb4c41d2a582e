// Runs passes on a field in device memory, with whichever kernel suits.
#pragma once

#include "solvers/cuda/kernels.hpp"

namespace gridsolve::cuda {

template <class T>
class Sweeper {
 public:
  // `execution` has its automatic choices filled in.
  Sweeper(const Gpu& gpu, const Equations<T>& equations, Order order, const ExecutionSettings& execution);

  // The deepest fuse, up to the one asked for, whose sweeps take one trip through memory.
  int fuse() const { return fuse_; }
  // Of the kernel that does most of the work.
  Facts facts() const { return kernel_for(fuse_ * stages_per_sweep_).facts(fuse_ * stages_per_sweep_); }

  // Allocates ahead what passes over `u` will need.
  void prepare(const DeviceArray<T>& u);
  // These may swap `u` with a spare array. Only a pass with checks waits for the GPU.
  std::vector<double> run(const Pass& pass, DeviceArray<T>& u);
  void undo(DeviceArray<T>& u) { std::swap(u, *before_pass_); }

 private:
  StageKernel<T>& kernel_for(Index stages, bool updates = true) const;

  Extent grid_;
  int stages_per_sweep_, fuse_;
  std::unique_ptr<StageKernel<T>> tile_, many_stages_;
  DeviceArray<T> spare_, kept_;
  DeviceArray<T>* before_pass_ = nullptr;  // one of those two
  DeviceArray<double> partials_, totals_;
};

}  // namespace gridsolve::cuda
