// Omega follows from the smallest eigenvalue of A u = lambda D u. That is sought among the products f(x)
// g(y): with one factor held, the best choice of the other is an eigenvector of a tridiagonal matrix.
#include "solvers/omega.hpp"

#include <algorithm>
#include <cmath>

namespace gridsolve {
namespace {

using Profile = std::vector<double>;

// The eigenproblem along one axis. link[i] joins i and i + 1.
class Chain {
 public:
  // `held` is the profile along the other axis. A periodic axis is cut open, which can only raise omega.
  Chain(const System& system, bool along_x, const Profile& held) {
    constexpr Index kBand = 256;
    const Extent grid = system.topology().extent();
    const Index size = along_x ? grid.nx : grid.ny;
    links_ = diagonal_ = mass_ = Profile(size);
    parallel_for(ceil_div(size, kBand), [&](Index band) {
      const Index first = band * kBand, last = lesser(first + kBand, size);
      for (const Rect chunk :
           chunks_of(along_x ? Rect{first, 0, last, grid.ny} : Rect{0, first, grid.nx, last})) {
        add(system, chunk, along_x, held);
      }
    });
  }

  // The eigenvalue of that rank, from below, by bisection on the signs of the pivots.
  double eigenvalue(Index rank) const {
    double low = -1e-9, high = 2;
    for (int step = 0; step < 56; ++step) {
      const double middle = (low + high) / 2;
      const Index below = std::ranges::count_if(pivots(middle), [](double pivot) { return pivot <= 0; });
      (below > rank ? high : low) = middle;
    }
    return low;
  }

  // The first eigenvector, by one step of inverse iteration.
  Profile slowest_mode() const {
    const Profile pivot = pivots(eigenvalue(0) - 1e-13);
    Profile mode = mass_;
    const Index size = std::ssize(mode);
    for (Index i = 1; i < size; ++i) mode[i] += links_[i - 1] * mode[i - 1] / pivot[i - 1];
    for (Index i = size - 1; i >= 0; --i)
      mode[i] = (mode[i] + (i + 1 < size ? links_[i] * mode[i + 1] : 0)) / pivot[i];
    const double largest = std::ranges::max(mode);
    for (double& value : mode) value = largest > 0 ? value / largest : 0;
    return mode;
  }

 private:
  void add(const System& system, Rect chunk, bool along_x, const Profile& held) {
    const Extent grid = system.topology().extent();
    const Rect area = intersect({chunk.x0, chunk.y0, chunk.x1 + 1, chunk.y1 + 1}, whole(grid));
    static thread_local Profile scratch;
    scratch.resize(5 * area.count());
    double *west = scratch.data(), *east = west + area.count(), *south = east + area.count(),
           *north = south + area.count(), *inverse = north + area.count();
    system.assemble(area, {{west, east, south, north, nullptr, nullptr, inverse}});
    for (Index y = chunk.y0; y < chunk.y1; ++y) {
      for (Index x = chunk.x0, p = area.offset(x, y); x < chunk.x1; ++x, ++p) {
        if (inverse[p] == 0) continue;
        const bool last_x = x + 1 == grid.nx, last_y = y + 1 == grid.ny;
        const double cut = (x == 0 ? west[p] : 0) + (last_x ? east[p] : 0) + (y == 0 ? south[p] : 0) +
                           (last_y ? north[p] : 0);
        const double to_east = !last_x && inverse[p + 1] != 0 ? east[p] : 0;
        const double to_north = !last_y && inverse[p + area.width()] != 0 ? north[p] : 0;
        const Index i = along_x ? x : y, j = along_x ? y : x;
        const double weight = held[j] * held[j], across = along_x ? to_north : to_east,
                     total = 1 / inverse[p];
        mass_[i] += weight * total;
        links_[i] += weight * (along_x ? to_east : to_north);
        diagonal_[i] += weight * (total - cut) - (across == 0 ? 0 : 2 * across * held[j] * held[j + 1]);
      }
    }
  }

  // Of the factorisation of A - shift D. A line with no free point stands apart.
  Profile pivots(double shift) const {
    Profile pivot(mass_.size());
    for (std::size_t i = 0; i < pivot.size(); ++i) {
      const double passed_on =
          i > 0 && links_[i - 1] != 0 ? links_[i - 1] * (links_[i - 1] / pivot[i - 1]) : 0;
      pivot[i] = mass_[i] == 0 ? 1 : diagonal_[i] - shift * mass_[i] - passed_on;
    }
    return pivot;
  }

  Profile links_, diagonal_, mass_;
};

double slowest_eigenvalue(const System& system) {
  constexpr double kRounding = 1e-13;
  const Topology topology = system.topology();
  Chain chain(system, true, Profile(topology.y.size, 1));
  if (chain.eigenvalue(0) < kRounding) {
    // Nothing anchors the constant, so the next mode is the slowest. On a ring it has half the wavelength.
    const Chain other(system, false, Profile(topology.x.size, 1));
    return std::min(chain.eigenvalue(1) * (topology.x.periodic ? 4 : 1),
                    other.eigenvalue(1) * (topology.y.periodic ? 4 : 1));
  }
  const int turns = system.interior() ? 1 : 3;
  for (int turn = 1; turn <= turns; ++turn) chain = Chain(system, turn % 2 == 0, chain.slowest_mode());
  return chain.eigenvalue(0);
}

}  // namespace

double optimal_omega(const System& system) {
  // Separate floating parts can give zero. A connected uniform grid has nothing slower than this.
  const Extent grid = system.topology().extent();
  const double lambda = slowest_eigenvalue(system), floating = std::pow(greater(grid.nx, grid.ny), -2);
  const double jacobi_rate = std::max(0.0, 1 - (lambda > 1e-13 ? lambda : floating));
  return 2 / (1 + std::sqrt(1 - jacobi_rate * jacobi_rate));
}

}  // namespace gridsolve
