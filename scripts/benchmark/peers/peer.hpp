// What the peers share. Each takes key=value arguments, reads the very arrays that gridsolve reads, writes
// its answer as raw doubles, and prints the median seconds. The grid is nx by ny nodes, whose edge is held at
// zero.
#pragma once

#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <vector>

class Peer {
  std::map<std::string, std::string> arguments_;

  static auto parse(int argc, char** argv) {
    std::map<std::string, std::string> arguments;
    for (const std::string argument : std::vector(argv + 1, argv + argc)) {
      arguments[argument.substr(0, argument.find('='))] = argument.substr(argument.find('=') + 1);
    }
    return arguments;
  }

 public:
  Peer(int argc, char** argv) : arguments_(parse(argc, argv)) {}

  bool has(const std::string& key) const { return arguments_.contains(key); }
  const std::string& text(const std::string& key) const { return arguments_.at(key); }
  long number(const std::string& key) const { return std::stol(text(key)); }

  // Zeros on huge pages, never freed. Column 1 starts a cache line, and arrays start in different cache sets.
  double* new_grid() const {
    static long serial = 0;
    const long huge_page = 2 << 20, shift = 1096 * serial++ + 7;
    const long bytes = ((stride * ny + shift) * 8 / huge_page + 1) * huge_page;
    auto* values = static_cast<double*>(std::aligned_alloc(huge_page, bytes));
    madvise(values, bytes, MADV_HUGEPAGE);
    std::fill_n(values, bytes / 8, 0);
    return values + shift;
  }

  // The .npy file of doubles that `key` names, or null if it names none.
  double* read(const std::string& key) const {
    if (!has(key)) return nullptr;
    double* grid = new_grid();
    std::ifstream file(text(key), std::ios::binary);
    file.exceptions(std::ios::failbit);
    file.seekg(-8 * nx * ny, std::ios::end);
    for (long y = 0; y < ny; ++y) file.read(reinterpret_cast<char*>(grid + y * stride), 8 * nx);
    return grid;
  }

  void write(const double* grid) const {
    if (!has("answer")) return;
    std::ofstream file(text("answer"), std::ios::binary);
    for (long y = 0; y < ny; ++y) file.write(reinterpret_cast<const char*>(grid + y * stride), 8 * nx);
  }

  // The first run warms up and leaves the answer.
  void time(double*& answer, auto run) const {
    run();
    write(answer);
    std::vector<double> seconds(3);
    for (double& taken : seconds) {
      const double start = omp_get_wtime();
      run();
      taken = omp_get_wtime() - start;
    }
    std::ranges::sort(seconds);
    std::printf("%g\n", seconds[1]);
  }

  const long nx = number("nx"), ny = number("ny"), stride = (nx + 13) / 8 * 8;
};

// The rows of the textbook sweeps, over columns [x0, x1).

template <bool kSource>
void jacobi_row(const double* __restrict u, const double* f, double* __restrict next, long stride, long y,
                long x0, long x1) {
  for (long p = y * stride + x0; p < y * stride + x1; ++p) {
    const double sum = (u[p - stride] + u[p + stride]) + (u[p - 1] + u[p + 1]);
    next[p] = 0.25 * (kSource ? sum + f[p] : sum);
  }
}

inline void coloured_row(double* u, const double* f, double omega, long colour, long stride, long y, long x0,
                         long x1) {
  const auto sweep = [=](auto moved) {
#pragma omp simd
    for (long p = y * stride + x0 + ((x0 + y + colour) & 1); p < y * stride + x1; p += 2) {
      u[p] = moved(u[p], 0.25 * ((u[p - stride] + u[p + stride]) + (u[p - 1] + u[p + 1]) + f[p]));
    }
  };
  if (omega == 1) return sweep([](double /*old*/, double mean) { return mean; });
  sweep([=](double old, double mean) { return old + omega * (mean - old); });
}
