// The runtime's calls, which refuse what a real GPU would.
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <array>
#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "tests/solvers/cuda/emulation/emulation.hpp"
#include "tests/solvers/cuda/emulation/threads.hpp"

namespace gridsolve::emulation {
namespace {

constexpr std::size_t kMargin = 4096, kFreeSharedBytes = 48 << 10;

std::mutex mutex;
std::map<char*, std::size_t, std::greater<>> allocations;
std::map<const void*, std::size_t> allowed_shared_bytes;
thread_local int current_device = 0;

bool on_device(const void* data, std::size_t bytes) {
  char* const first = const_cast<char*>(static_cast<const char*>(data));
  const auto holder = allocations.lower_bound(first);
  return holder != allocations.end() && first + bytes <= holder->first + holder->second;
}

// While one of these lives, this thread has the device to itself and may touch its memory.
class DeviceAccess {
 public:
  DeviceAccess() : lock_(mutex) {
    if (guarded_) protect(PROT_READ | PROT_WRITE);
  }

  ~DeviceAccess() {
    guarded_ = machine().guard_device_memory;
    if (guarded_) protect(PROT_NONE);
  }

 private:
  static void protect(int access) {
    for (const auto& [data, bytes] : allocations) mprotect(data, bytes, access);
  }

  static inline bool guarded_ = false;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace

Machine& machine() {
  static Machine settings;
  return settings;
}

Record& record() {
  static Record so_far;
  return so_far;
}

}  // namespace gridsolve::emulation

using namespace gridsolve::emulation;

const char* cudaGetErrorString(cudaError_t status) {
  return std::array{"no error",
                    "invalid argument",
                    "out of memory",
                    "invalid configuration argument",
                    "old driver",
                    "no device",
                    "unspecified launch failure"}
      .at(status);
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = machine().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (machine().driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  if (machine().devices == 0) return cudaErrorNoDevice;
  *count = machine().devices;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* index) {
  *index = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int index) {
  current_device = index;
  return index < machine().devices ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int /*index*/) {
  *device = {"host emulation", 9, 0, 2, 2048, machine().memory_bytes, machine().shared_bytes_per_block};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = machine().memory_bytes;
  *free = *total - record().bytes_held;
  return cudaSuccess;
}

// Each array has a poisoned margin on either side.
cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  const DeviceAccess access;
  if (record().bytes_held + bytes > machine().memory_bytes) return cudaErrorMemoryAllocation;
  const std::size_t mapped = bytes + 2 * kMargin;
  void* const pages = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return cudaErrorMemoryAllocation;
  char* const array = static_cast<char*>(std::memset(pages, kPoison, mapped)) + kMargin;
  ASAN_POISON_MEMORY_REGION(pages, mapped);
  ASAN_UNPOISON_MEMORY_REGION(array, bytes);
  allocations[array] = bytes;
  record().bytes_held += bytes;
  *data = array;
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  const DeviceAccess access;
  const auto freed = allocations.extract(static_cast<char*>(data));
  if (!freed) return cudaErrorInvalidValue;
  ASAN_UNPOISON_MEMORY_REGION(freed.key() - kMargin, freed.mapped() + 2 * kMargin);
  munmap(freed.key() - kMargin, freed.mapped() + 2 * kMargin);
  record().bytes_held -= freed.mapped();
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* data, int byte, std::size_t bytes) {
  const DeviceAccess access;
  if (bytes == 0) return cudaSuccess;
  if (!on_device(data, bytes)) return cudaErrorInvalidValue;
  std::memset(data, byte, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  const DeviceAccess access;
  if (bytes == 0) return cudaSuccess;
  if (on_device(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
      on_device(from, bytes) != (kind != cudaMemcpyHostToDevice)) {
    return cudaErrorInvalidValue;
  }
  std::memcpy(to, from, bytes);
  if (kind != cudaMemcpyDeviceToDevice) ++record().waits;
  if (kind == cudaMemcpyDeviceToHost) record().bytes_downloaded += bytes;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new double;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event) {
  *event =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) {
  ++record().waits;
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = *end - *start;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t emulated_allow_shared(const void* kernel, int bytes) {
  const std::lock_guard lock(mutex);
  allowed_shared_bytes[kernel] = bytes;
  return std::cmp_less_equal(bytes, machine().shared_bytes_per_block) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t emulated_occupancy(int* blocks, int threads, std::size_t shared_bytes) {
  *blocks = std::min<int>({32, 2048 / threads, static_cast<int>(kMostSharedBytes / (shared_bytes + 1024))});
  return cudaSuccess;
}

cudaError_t emulated_launch(const cudaLaunchConfig_t& config, const void* kernel,
                            const std::function<void()>& thread) {
  const DeviceAccess access;
  const unsigned threads = config.blockDim.x * config.blockDim.y;
  if (config.gridDim.x == 0 || threads == 0 || threads > 1024) return cudaErrorInvalidConfiguration;
  if (config.dynamicSmemBytes > allowed_shared_bytes.try_emplace(kernel, kFreeSharedBytes).first->second) {
    return cudaErrorInvalidValue;
  }
  if (machine().launches_until_failure == 0) return cudaErrorLaunchFailure;
  if (machine().launches_until_failure > 0) --machine().launches_until_failure;
  ++record().launches;
  run_grid(config, thread);
  return cudaSuccess;
}
