// A system and its iterate in device memory, in one precision and any layout.
#pragma once

#include <mutex>

#include "solvers/backend.hpp"
#include "solvers/cuda/kernels.hpp"

namespace gridsolve::cuda {

template <class T>
class DeviceSystem {
 public:
  // The plan names a block. `spares` more arrays like u have to fit too.
  DeviceSystem(const Gpu& gpu, const System& system, const BackendPlan& plan, int spares);

  // The iterate as dense row-major rectangles on the host, from any thread.
  void read(Rect area, double* values) const;
  void write(Rect area, const double* values);

  DeviceArray<T> u;
  Equations<T> equations;
  Magnitudes magnitudes;

 private:
  template <class Move>
  void in_pieces(Rect area, Move move) const;

  const Gpu& gpu_;
  DeviceArray<Index> block_table_;
  std::vector<DeviceArray<T>> coefficients_;
  mutable std::mutex staging_mutex_;
  mutable DeviceArray<double> staging_;
};

}  // namespace gridsolve::cuda
