// Diamond time tiling with a skewed x loop: the schedule that a polyhedral compiler such as Pluto makes.
#include "peer.hpp"

namespace {

// Calls row(level, y, x0, x1) for every level and inner row, in an order that keeps the dependences.
void diamonds(const Peer& peer, long levels, auto row) {
  const long nx = peer.nx, ny = peer.ny;
  const bool large = nx * ny > 1024 * 1024;
  const long half = large ? 32 : 16, columns = large ? 512 : 2048;
#pragma omp parallel firstprivate(row)
  for (long step = 0; (step - 1) * half < levels; ++step) {
#pragma omp for schedule(dynamic)
    for (long centre = step % 2 * half; centre < ny - 1 + half; centre += 2 * half) {
      const long waist = step * half, first = std::max(0L, waist - half),
                 last = std::min(levels, waist + half);
      for (long x = 0; x < nx - 1 + last - first; x += columns) {
        for (long level = first; level < last; ++level) {
          const long reach = half - std::abs(level - waist), skewed = x - (level - first);
          const long x0 = std::max(1L, skewed), x1 = std::min(nx - 1, skewed + columns);
          for (long y = std::max(1L, centre - reach); y < std::min(ny - 1, centre + reach); ++y)
            row(level, y, x0, x1);
        }
      }
    }
  }
}

}  // namespace

// Jacobi takes an even number of sweeps.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Peer peer(argc, argv);
  const long stride = peer.stride, sweeps = peer.number("sweeps");
  const double omega = std::stod(peer.text("omega"));
  double *u = peer.read("initial"), *v = peer.new_grid();
  const double* f = peer.read("source");
  const auto jacobi = [&](auto with_source) {
    diamonds(peer, sweeps, [=](long level, long y, long x0, long x1) {
      jacobi_row<decltype(with_source)::value>(level % 2 == 0 ? u : v, f, level % 2 == 0 ? v : u, stride, y,
                                               x0, x1);
    });
  };
  peer.time(u, [&] {
    if (peer.text("method") == "jacobi")
      return f == nullptr ? jacobi(std::false_type{}) : jacobi(std::true_type{});
    diamonds(peer, 2 * sweeps, [=](long level, long y, long x0, long x1) {
      coloured_row(u, f, omega, level, stride, y, x0, x1);
    });
  });
}
