// A direct solve for uniform k by two sine transforms. Planning is not timed.
#include <fftw3.h>

#include <cmath>
#include <numbers>

#include "peer.hpp"

namespace {

std::vector<double> eigenvalues(long n) {
  std::vector<double> values(n);
  for (long i = 0; i < n; ++i)
    values[i] = 4 * std::pow(std::sin(std::numbers::pi / 2 * (i + 1) / (n + 1)), 2);
  return values;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Peer peer(argc, argv);
  const int nx = peer.nx - 2, ny = peer.ny - 2, stride = peer.stride;
  const double* f = peer.read("source") + stride + 1;
  double *grid = peer.new_grid(), *u = grid + stride + 1;

  fftw_init_threads();
  fftw_plan_with_nthreads(omp_get_max_threads());
  const int shape[] = {ny, nx}, room[] = {ny, stride};
  const fftw_r2r_kind kinds[] = {FFTW_RODFT00, FFTW_RODFT00};
  fftw_plan transform = fftw_plan_many_r2r(2, shape, 1, u, room, 1, 0, u, room, 1, 0, kinds, FFTW_ESTIMATE);

  peer.time(grid, [&] {
    const std::vector<double> along_x = eigenvalues(nx), along_y = eigenvalues(ny);
    const double scale = 0.25 / (nx + 1) / (ny + 1);
#pragma omp parallel for
    for (long y = 0; y < ny; ++y) std::copy_n(f + y * stride, nx, u + y * stride);
    fftw_execute(transform);
#pragma omp parallel for
    for (long y = 0; y < ny; ++y) {
      for (long x = 0; x < nx; ++x) u[y * stride + x] *= scale / (along_x[x] + along_y[y]);
    }
    fftw_execute(transform);
  });
}
