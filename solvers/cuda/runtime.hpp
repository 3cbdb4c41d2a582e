// The CUDA runtime behind checked calls and owning types.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <string>
#include <vector>

#include "layouts/geometry.hpp"
#include "solvers/facts.hpp"

namespace gridsolve::cuda {

inline constexpr int kWarp = 32, kMostThreads = 1024;

// Throws MachineError, naming what was being done, unless the call succeeded.
void check(cudaError_t status, const char* doing);

// The GPU that this thread computes on: the first, unless choose_device() named another.
struct Gpu {
  // Throws MachineError, saying which, without a driver or a device.
  static Gpu open();

  void require_memory(double bytes) const;

  // Each thread has a current device of its own.
  void make_current() const { check(cudaSetDevice(index), "choosing the GPU"); }

  int index, multiprocessors, threads_per_multiprocessor;
  Index shared_bytes_per_block;
  Facts facts;
};

// Copy bandwidth, and arithmetic without fused multiply-adds, of the current GPU.
Facts measure_ceilings(const Gpu& gpu);

void* allocate_zeroed(std::size_t bytes);

// Transfers wait for the work that was asked for before them.
template <class V>
void upload(V* device, const V* host, Index count) {
  check(cudaMemcpy(device, host, count * sizeof(V), cudaMemcpyHostToDevice), "copying to the GPU");
}

template <class V>
void download(V* host, const V* device, Index count) {
  check(cudaMemcpy(host, device, count * sizeof(V), cudaMemcpyDeviceToHost), "waiting for the GPU's results");
}

template <class V>
void copy_on_device(V* to, const V* from, Index count) {
  check(cudaMemcpyAsync(to, from, count * sizeof(V), cudaMemcpyDeviceToDevice), "copying on the GPU");
}

template <class V>
void zero_on_device(V* values, Index count) {
  check(cudaMemsetAsync(values, 0, count * sizeof(V)), "clearing GPU memory");
}

// A zeroed array in device memory.
template <class V>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(Index count)
      : data_(count == 0 ? nullptr : static_cast<V*>(allocate_zeroed(count * sizeof(V)))), size_(count) {}
  DeviceArray(const V* host, Index count) : DeviceArray(count) { upload(data(), host, count); }
  explicit DeviceArray(const std::vector<V>& host) : DeviceArray(host.data(), std::ssize(host)) {}

  V* data() const { return data_.get(); }
  Index size() const { return data_ ? size_ : 0; }

  // For scratch space: makes room for `count` values, and may lose the present ones.
  V* at_least(Index count) {
    if (size() < count) *this = DeviceArray(count);
    return data();
  }

 private:
  struct Free {
    // It fails only after an earlier call has, and that one has thrown.
    void operator()(V* data) const { static_cast<void>(cudaFree(data)); }
  };

  std::unique_ptr<V, Free> data_;
  Index size_ = 0;
};

// Time as the GPU sees it, by events.
class DeviceClock {
 public:
  DeviceClock();

  // Seconds from construction to the end of all work asked for so far.
  double read();

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { static_cast<void>(cudaEventDestroy(event)); }
  };
  using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Destroy>;

  static Event record();

  Event last_;
  double seconds_ = 0;
};

}  // namespace gridsolve::cuda
