// Stands in for the Toolkit's header, with the part of CUDA that the back end uses. See emulation.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <tuple>

#define __global__
#define __device__
#define __shared__
#define __grid_constant__
#define __launch_bounds__(...)
#define CUDART_VERSION 13000

// Device code.

struct dim3 {
  dim3(unsigned nx = 1, unsigned ny = 1) : x(nx), y(ny) {}
  unsigned x, y;
};

inline dim3 threadIdx, blockIdx, blockDim, gridDim;

inline int min(int a, int b) { return std::min(a, b); }
inline int max(int a, int b) { return std::max(a, b); }

void __syncthreads(const char* file = __builtin_FILE(), int line = __builtin_LINE());
void __syncwarp(const char* file = __builtin_FILE(), int line = __builtin_LINE());

// The value of the lane that is `distance` above this one, or its own if there is none.
std::uint64_t emulated_shuffle(unsigned mask, std::uint64_t bits, int distance);

template <class V>
V __shfl_down_sync(unsigned mask, V value, int distance) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(V));
  bits = emulated_shuffle(mask, bits, distance);
  std::memcpy(&value, &bits, sizeof(V));
  return value;
}

template <class V>
V __shfl_up_sync(unsigned mask, V value, int distance) {
  return __shfl_down_sync(mask, value, -distance);
}

// Host code.

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice,
  cudaErrorLaunchFailure,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };

struct cudaDeviceProp {
  char name[256];
  int major, minor, multiProcessorCount, maxThreadsPerMultiProcessor;
  std::size_t totalGlobalMem, sharedMemPerBlockOptin;
};

struct cudaFuncAttributes {
  int numRegs;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  std::size_t dynamicSmemBytes;
};

using cudaEvent_t = double*;

const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* index);
cudaError_t cudaSetDevice(int index);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int index);

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** data, std::size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaMemsetAsync(void* data, int byte, std::size_t bytes);
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
inline constexpr auto cudaMemcpyAsync = cudaMemcpy;

cudaError_t cudaEventCreate(cudaEvent_t* event);
cudaError_t cudaEventRecord(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);
cudaError_t cudaEventDestroy(cudaEvent_t event);

cudaError_t emulated_allow_shared(const void* kernel, int bytes);
cudaError_t emulated_occupancy(int* blocks, int threads, std::size_t shared_bytes);
cudaError_t emulated_launch(const cudaLaunchConfig_t& config, const void* kernel,
                            const std::function<void()>& thread);

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute /*attribute*/, int bytes) {
  return emulated_allow_shared(reinterpret_cast<const void*>(kernel), bytes);
}

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* /*kernel*/) {
  *attributes = {};
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* /*kernel*/, int threads,
                                                          std::size_t shared_bytes) {
  return emulated_occupancy(blocks, threads, shared_bytes);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...) &&
                sizeof(std::tuple<Parameters...>) <= 4096);
  const std::tuple<Parameters...> copies(arguments...);
  return emulated_launch(*config, reinterpret_cast<const void*>(kernel), [&] { std::apply(kernel, copies); });
}
