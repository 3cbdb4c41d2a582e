#include "solvers/cuda/runtime.hpp"

#include <fmt/core.h>

#include "solvers/cuda/backend.hpp"
#include "solvers/errors.hpp"

namespace gridsolve::cuda {
namespace {

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

// 0 without a driver.
int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "asking for the driver's version");
  return version;
}

Gpu gpu_at(int index) {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, index), "asking for the GPU's properties");
  return {index,
          device.multiProcessorCount,
          device.maxThreadsPerMultiProcessor,
          static_cast<Index>(device.sharedMemPerBlockOptin),
          {{"gpu", std::string(device.name)},
           {"gpu_compute_capability", fmt::format("{}.{}", device.major, device.minor)},
           {"gpu_multiprocessors", Index{device.multiProcessorCount}},
           {"gpu_memory_bytes", static_cast<Index>(device.totalGlobalMem)},
           {"cuda_driver", version_text(driver_version())},
           {"cuda_runtime", version_text(CUDART_VERSION)}}};
}

// At least 1.
int device_count() {
  if (driver_version() == 0) {
    throw MachineError("no NVIDIA driver is installed, so CUDA cannot run here: use --backend cpu");
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw MachineError(
        fmt::format("the NVIDIA driver is too old: it supports CUDA {}, and this build needs {}",
                    version_text(driver_version()), version_text(CUDART_VERSION)));
  }
  if (status == cudaErrorNoDevice) {
    throw MachineError("no CUDA device was found: check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  check(status, "looking for a GPU");
  return count;
}

[[noreturn]] void out_of_memory(const char* needer, double bytes) {
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
  throw MachineError(fmt::format(
      "too little GPU memory: {} needs {:.3g} GB, and {:.3g} GB of {:.3g} GB are free. Use a smaller grid, "
      "--precision float32 or --backend cpu",
      needer, bytes / 1e9, free / 1e9, total / 1e9));
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw MachineError(fmt::format("CUDA failed while {}: {}", doing, cudaGetErrorString(status)));
}

Gpu Gpu::open() {
  device_count();
  int index = 0;
  check(cudaGetDevice(&index), "asking for the current GPU");
  return gpu_at(index);
}

void choose_device(int index) { gpu_at(index % device_count()).make_current(); }

void Gpu::require_memory(double bytes) const {
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
  if (bytes > free) out_of_memory("this problem", bytes);
}

std::vector<Facts> list_gpus() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return {};
  std::vector<Facts> gpus(count);
  // Backwards, to leave the first one current.
  for (int index = count - 1; index >= 0; --index) {
    const Gpu gpu = gpu_at(index);
    Facts& facts = gpus[index] = gpu.facts;
    facts["name"] = facts.extract("gpu").mapped();
    try {
      gpu.make_current();
      facts.merge(measure_ceilings(gpu));
    } catch (const MachineError& error) {
      facts["unmeasured"] = error.what();
    }
  }
  return gpus;
}

void* allocate_zeroed(std::size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) out_of_memory("one more array", bytes);
  check(status, "allocating GPU memory");
  zero_on_device(static_cast<char*>(data), bytes);
  return data;
}

DeviceClock::DeviceClock() : last_(record()) {}

// Events measure in float milliseconds, so each interval is taken from the last one.
double DeviceClock::read() {
  Event now = record();
  check(cudaEventSynchronize(now.get()), "waiting for the GPU");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, last_.get(), now.get()), "reading the GPU's clock");
  last_ = std::move(now);
  return seconds_ += milliseconds / 1e3;
}

DeviceClock::Event DeviceClock::record() {
  cudaEvent_t handle = nullptr;
  check(cudaEventCreate(&handle), "creating an event");
  Event event(handle);
  check(cudaEventRecord(handle), "recording an event");
  return event;
}

}  // namespace gridsolve::cuda
