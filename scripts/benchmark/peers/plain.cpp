// Plain OpenMP loops: one trip through memory for each sweep or colour.
#include <cmath>

#include "peer.hpp"

namespace {

// Each thread owns a strip of columns, and trails its left neighbour by one block of rows.
void gauss_seidel(long nx, long ny, long stride, double* u, const double* f) {
#pragma omp parallel
  {
    const long thread = omp_get_thread_num(), team = omp_get_num_threads(), rows = 16;
    const long x0 = 1 + (nx - 2) * thread / team, x1 = 1 + (nx - 2) * (thread + 1) / team;
    for (long step = 0; step < (ny - 3) / rows + team; ++step) {
      const long y0 = 1 + (step - thread) * rows;
      for (long y = std::max(y0, 1L); y < std::min(y0 + rows, ny - 1); ++y) {
        double left = u[y * stride + x0 - 1];
        for (long p = y * stride + x0; p < y * stride + x1; ++p) {
          u[p] = left = std::fma(0.25, left, 0.25 * (u[p - stride] + u[p + stride] + u[p + 1] + f[p]));
        }
      }
#pragma omp barrier
    }
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Peer peer(argc, argv);
  const long nx = peer.nx, ny = peer.ny, stride = peer.stride, sweeps = peer.number("sweeps");
  const std::string method = peer.text("method");
  const double omega = std::stod(peer.text("omega"));
  double *u = peer.read("initial"), *next = peer.new_grid();
  const double* f = peer.read("source");
  const auto each_row = [&](auto row) {
#pragma omp parallel for firstprivate(row)
    for (long y = 1; y < ny - 1; ++y) row(y);
  };
  peer.time(u, [&] {
    for (long sweep = 0; sweep < sweeps; ++sweep) {
      if (method == "gauss-seidel") {
        gauss_seidel(nx, ny, stride, u, f);
      } else if (method == "jacobi") {
        if (f == nullptr) each_row([=](long y) { jacobi_row<false>(u, f, next, stride, y, 1, nx - 1); });
        if (f != nullptr) each_row([=](long y) { jacobi_row<true>(u, f, next, stride, y, 1, nx - 1); });
        std::swap(u, next);
      } else {
        for (const long colour : {0, 1})
          each_row([=](long y) { coloured_row(u, f, omega, colour, stride, y, 1, nx - 1); });
      }
    }
  });
}
