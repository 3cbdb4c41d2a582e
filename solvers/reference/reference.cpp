#include "solvers/reference/reference.hpp"

#include <array>
#include <cmath>

namespace gridsolve::reference {
namespace {

template <class T>
class Sweeper {
 public:
  Sweeper(const System& system, const BackendPlan& plan)
      : dense_(system),
        nx_(dense_.topology.x.size),
        ny_(dense_.topology.y.size),
        order_(plan.relaxation.order),
        omega_(plan.relaxation.omega),
        form_(form_of(interior_for(system, plan), plan.relaxation.omega)),
        u_(dense_.start.begin(), dense_.start.end()) {}

  Norms sweep() {
    const std::vector<T> old = u_;
    for (int turn = 0; turn < (order_ == Order::kColoured ? 7 : 1); ++turn) {
      for (Index y = 0; y < ny_; ++y) {
        for (Index x = 0; x < nx_; ++x) {
          if (order_ == Order::kColoured && turn_of(x, y) != turn) continue;
          u_[y * nx_ + x] = next(order_ == Order::kSimultaneous ? old : u_, x, y);
        }
      }
    }
    Norms norms;
    for (Index p = 0; p < nx_ * ny_; ++p) {
      if (dense_.equations[p].inverse_diagonal == 0) continue;
      const double change = std::abs(u_[p] - old[p]), r = residual(u_, p % nx_, p / nx_);
      norms.residual += r * r;
      norms.max_change = std::max(norms.max_change, change);
      norms.sum_change += change;
      norms.l2_change += change * change;
    }
    norms.residual = std::sqrt(norms.residual);
    norms.l2_change = std::sqrt(norms.l2_change);
    return norms;
  }

  std::vector<double> field() const { return {u_.begin(), u_.end()}; }

 private:
  int turn_of(Index x, Index y) const {
    const bool last_column = dense_.topology.x.periodic && nx_ % 2 == 1 && x == nx_ - 1;
    const bool last_row = dense_.topology.y.periodic && ny_ % 2 == 1 && y == ny_ - 1;
    if (last_column && last_row) return 6;
    return (last_column ? 2 : last_row ? 4 : 0) + (x + y) % 2;
  }

  // West, east, south, north. Wrapping past a plain edge is harmless, as the conductance there is zero.
  std::array<T, 4> around(const std::vector<T>& u, Index x, Index y) const {
    return {u[y * nx_ + (x + nx_ - 1) % nx_], u[y * nx_ + (x + 1) % nx_], u[(y + ny_ - 1) % ny_ * nx_ + x],
            u[(y + 1) % ny_ * nx_ + x]};
  }

  T residual(const std::vector<T>& u, Index x, Index y) const {
    const Coefficients<double>& c = dense_.equations[y * nx_ + x];
    const auto [w, e, s, n] = around(u, x, y);
    const T p = u[y * nx_ + x];
    return ((T(c.west) * (w - p) + T(c.east) * (e - p)) + (T(c.south) * (s - p) + T(c.north) * (n - p))) +
           (T(c.rhs) - T(c.leak) * p);
  }

  T next(const std::vector<T>& u, Index x, Index y) const {
    const Coefficients<double>& c = dense_.equations[y * nx_ + x];
    const T p = u[y * nx_ + x];
    if (form_ == Form::kUniform || form_ == Form::kStored || dense_.topology.on_rim(x, y)) {
      return p + omega_ * T(c.inverse_diagonal) * residual(u, x, y);
    }
    const auto [w, e, s, n] = around(u, x, y);
    const T mean = ((w + s) + (n + e) + T(c.rhs)) / 4;
    return form_ == Form::kOverRelaxed ? p + omega_ * (mean - p) : mean;
  }

  DenseSystem dense_;
  Index nx_, ny_;
  Order order_;
  T omega_;
  Form form_;
  std::vector<T> u_;
};

template <class T>
Relaxed relax_in(const System& system, const BackendPlan& plan, Index sweeps) {
  Sweeper<T> sweeper(system, plan);
  std::vector<Norms> norms(sweeps);
  for (Norms& after_sweep : norms) after_sweep = sweeper.sweep();
  return {sweeper.field(), norms};
}

}  // namespace

DenseSystem::DenseSystem(const System& system)
    : topology(system.topology()), start(topology.extent().count()) {
  std::vector<double> west = start, east = start, south = start, north = start, leak = start, rhs = start,
                      inverse = start;
  system.assemble(whole(topology.extent()), {{west.data(), east.data(), south.data(), north.data(),
                                              leak.data(), rhs.data(), inverse.data()},
                                             start.data()});
  for (std::size_t p = 0; p < start.size(); ++p) {
    equations.push_back({west[p], east[p], south[p], north[p], leak[p], rhs[p], inverse[p]});
  }
}

double Norms::total(Norm norm, double square_scale) const {
  if (norm == Norm::kMaxChange) return max_change;
  if (norm == Norm::kMeanChange) return sum_change;
  return std::pow((norm == Norm::kResidual ? residual : l2_change) * square_scale, 2);
}

Relaxed relax(const System& system, const BackendPlan& plan, Index sweeps) {
  return plan.precision == Precision::kFloat64 ? relax_in<double>(system, plan, sweeps)
                                               : relax_in<float>(system, plan, sweeps);
}

}  // namespace gridsolve::reference
