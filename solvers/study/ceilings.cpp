#include "solvers/study/ceilings.hpp"

#include <omp.h>

#include <algorithm>
#include <functional>

#include "layouts/buffer.hpp"
#include "layouts/layout.hpp"
#include "solvers/cpu/caches.hpp"
#include "solvers/study/ceiling_loops.hpp"

namespace gridsolve {
namespace {

// The best of a few trials, in 10^9 a second. work(thread) returns how much it did.
double best_rate(int threads, const std::function<double(int)>& work) {
  constexpr int kTrials = 6;
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    double done = 0;
    const double start = omp_get_wtime();
#pragma omp parallel num_threads(threads) reduction(+ : done)
    done += work(omp_get_thread_num());
    best = std::max(best, done / (omp_get_wtime() - start) / 1e9);
  }
  return best;
}

// The best of the ways in which sweeps move data, with bytes counted as the model counts them. Each thread
// has `bytes` to itself, in three arrays.
double bandwidth(int threads, Index bytes, bool stream) {
  constexpr Index kLeastTraffic = 96 << 20;
  const Index count = round_up(bytes / 3 / Index{sizeof(double)}, kLineElements);
  const Index rounds = ceil_div(kLeastTraffic, bytes);
  std::vector<Buffer<double>> arrays(3 * threads);
  for (Buffer<double>& array : arrays) array = Buffer<double>(count);
    // Pages that were never written all map to one page of zeros.
#pragma omp parallel for num_threads(threads) schedule(static, 3)
  for (int i = 0; i < 3 * threads; ++i) std::fill_n(arrays[i].data(), count, 1);

  const auto rate = [&](int inputs, bool in_place) {
    const int trips = inputs + (in_place || stream ? 1 : 2);
    return best_rate(threads, [&](int thread) {
      Buffer<double>* own = &arrays[3 * thread];
      for (Index round = 0; round < rounds; ++round) {
        add_arrays(own[0].data(), own[inputs - 1].data(), own[in_place ? 0 : 2].data(), count,
                   stream && !in_place);
      }
      return 1.0 * rounds * trips * count * sizeof(double);
    });
  };
  return std::max({rate(1, false), rate(2, false), rate(2, true)});
}

double arithmetic(int threads, Precision precision) {
  return best_rate(threads, [&](int) { return spin_arithmetic(precision, 4'000'000); });
}

}  // namespace

Facts measure_ceilings(int threads) {
  const cpu::Caches& caches = cpu::caches();
  // A virtual machine may have more cache than it is told of.
  const Index beyond_cache = greater(greater(4 * caches.capacity(threads), 384 << 20) / threads, 24 << 20);
  Facts ceilings{{"threads", Index{threads}},
                 {"memory_gb_per_s", bandwidth(threads, beyond_cache, true)},
                 {"l2_gb_per_s", bandwidth(threads, caches.l2 / 2, false)},
                 {"gflops_float64", arithmetic(threads, Precision::kFloat64)},
                 {"gflops_float32", arithmetic(threads, Precision::kFloat32)}};
  if (const Index share = caches.capacity(threads) / 4 / threads; share > 2 * caches.l2) {
    ceilings["l3_gb_per_s"] = bandwidth(threads, share, false);
  }
  return ceilings;
}

}  // namespace gridsolve
