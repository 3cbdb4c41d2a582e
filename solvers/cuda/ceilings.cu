// What a GPU can do at best, for the roofline and the benchmark.
#include <algorithm>

#include "solvers/cuda/for_each.cuh"

namespace gridsolve::cuda {
namespace {

constexpr int kChains = 8, kSteps = 2048;

// Independent chains of a multiplication and an addition, which stay apart as they do in the kernels.
template <class T>
struct Arithmetic {
  T factor;
  T* results;

  __device__ void operator()(Index x, Index /*y*/) const {
    T chains[kChains], sum = 0;
    for (int i = 0; i < kChains; ++i) chains[i] = x + i;
#pragma unroll 8
    for (int step = 0; step < kSteps; ++step) {
      for (T& chain : chains) chain = chain * factor + factor;
    }
    for (const T chain : chains) sum += chain;
    results[x] = sum;
  }
};

// In 10^9 a second, at the fastest of a few tries.
template <class Work>
double best_rate(double amount, Work work) {
  DeviceClock clock;
  double best = 0;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const double start = clock.read();
    work();
    best = std::max(best, amount / (clock.read() - start) / 1e9);
  }
  return best;
}

template <class T>
double gflops(const Gpu& gpu) {
  const DeviceArray<T> results(Index{gpu.multiprocessors} * gpu.threads_per_multiprocessor);
  return best_rate(2.0 * kChains * kSteps * results.size(), [&] {
    for_each({0, 0, results.size(), 1}, Arithmetic<T>{0.5, results.data()});
  });
}

}  // namespace

Facts measure_ceilings(const Gpu& gpu) {
  // Far more than the L2 cache, which grows with the number of multiprocessors.
  const Index bytes = Index{gpu.multiprocessors} << 23;
  const DeviceArray<char> from(bytes), to(bytes);
  return {{"memory_gb_per_s", best_rate(2.0 * bytes, [&] { copy_on_device(to.data(), from.data(), bytes); })},
          {"gflops_float64", gflops<double>(gpu)},
          {"gflops_float32", gflops<float>(gpu)}};
}

}  // namespace gridsolve::cuda
