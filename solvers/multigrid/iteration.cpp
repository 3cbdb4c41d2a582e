// Residuals are multiplied by a power of two, `scale`, to keep them in the range of single precision.
#include "solvers/multigrid/iteration.hpp"

#include <cmath>
#include <cstdlib>

#include "solvers/multigrid/hierarchy.hpp"

namespace gridsolve::multigrid {
namespace {

Advance advance_of(const Totals& totals, double scale, Index updates) {
  return {std::sqrt(totals[kResidualSquares]) / scale,
          false,
          totals[kLargestChange] / scale,
          totals[kChangeSum] / scale,
          std::sqrt(totals[kChangeSquares]) / scale,
          totals[kExchangeChange] / scale,
          totals[kHighest],
          -totals[kMinusLowest],
          updates};
}

// Plain V-cycles. On the finest level the way up from one cycle and the way down to the next are one trip, so
// only the iterate and the source travel through memory.
template <class H>
class Cycles final : public Iteration {
 public:
  Cycles(Hierarchy<H> hierarchy, double scale) : hierarchy_(std::move(hierarchy)), scale_(scale) {
    Level<H>& fine = hierarchy_.level(0);
    const Level<H>& coarse = hierarchy_.level(1);
    const Index lifetime = kHalfSweeps * (fine.topology.y.has_seam() ? 2 : 1) + 3;
    for (Plane<H>* plane : {&fine.rhs, &fine.z}) {
      *plane = fine.keep(hierarchy_.executor().allocate({.topology = fine.topology, .lifetime = lifetime}));
    }
    TripBuilder<H> tasks(fine);
    tasks.add(Defect<H>{{}, fine.rhs, scale}).interpolate(coarse.z, fine.z, false);
    for (int half = 0; half < kHalfSweeps; ++half) {
      const bool outermost = half == 0 || half + 1 == kHalfSweeps;
      tasks.then().relax(fine.rhs, fine.z, half % 2 == 0 ? kRed : kBlack, outermost ? 1 : kOmega);
    }
    tasks.add(Measure<H>{{}, fine.links.leak, fine.z}).add(Correct<H>{{}, fine.z, 1 / scale});
    trip_ = tasks.restrict_to(coarse.rhs, fine.rhs, fine.z).trip();
  }

  Advance advance(bool /*refresh*/) override {
    const Index trips = started_ ? 1 : 2;
    if (!std::exchange(started_, true)) hierarchy_.executor().run(trip_, false);
    hierarchy_.solve_below(0);
    const Index updates = trips * kHalfSweeps * trip_.level.extent().count() / 2 + hierarchy_.updates(1);
    return advance_of(hierarchy_.executor().run(trip_, true), scale_, updates);
  }

  Index levels() const override { return hierarchy_.levels(); }

 private:
  const int kHalfSweeps = getenv("HALF") ? atoi(getenv("HALF")) : 7;
  const double kOmega = getenv("OMEGA") ? atof(getenv("OMEGA")) : 1;

  Hierarchy<H> hierarchy_;
  double scale_;
  Trip<H> trip_;
  bool started_ = false;
};

// Each step p is the best mixture of the last one and the cycle's z. Written so, conjugate gradients bear a
// cycle that is not quite symmetric, and a residual that is replaced on the way.
template <class H>
class ConjugateGradients final : public Iteration {
 public:
  ConjugateGradients(Hierarchy<H> hierarchy, double scale, double rounding_per_size)
      : hierarchy_(std::move(hierarchy)), scale_(scale), rounding_per_size_(rounding_per_size) {
    Level<H>& fine = hierarchy_.level(0);
    for (Plane<H>* plane : {&fine.rhs, &fine.z, &p_})
      *plane = fine.keep(hierarchy_.executor().allocate({fine.topology}));
  }

  Advance advance(bool refresh) override {
    const Level<H>& fine = hierarchy_.level(0);
    if (!std::exchange(started_, true)) {
      TripBuilder<H> tasks(fine);
      tasks.add(Defect<H>{{}, fine.rhs, scale_});
      residual_ = true_residual_ = std::sqrt(descend(tasks)[kDefectSquares]) / scale_;
    }
    hierarchy_.solve_below(0);
    const auto [of_z, of_p] = best_mixture(ascend());

    TripBuilder<H> tasks(fine);
    const double step_scale = scale_;
    tasks.add(Combine<H>{{}, fine.z, p_, H(of_z), H(of_p)}).add(Measure<H>{{}, fine.links.leak, p_});
    tasks.add(Correct<H>{{}, p_, 1 / scale_}).then();
    // The recurrence drifts by the rounding of the last true residual. Replacing it helps only while that is
    // well above the rounding of the iterate.
    refresh = refresh || (residual_ < kRefreshAfter * true_residual_ && true_residual_ > 100 * rounding_);
    if (refresh) {
      if (std::isnormal(static_cast<float>(residual_)))
        scale_ = std::ldexp(1.0, -std::ilogb(std::max(residual_, rounding_)));
      tasks.add(Defect<H>{{}, fine.rhs, scale_});
    } else {
      tasks.add(Deduct<H>{{}, fine.links, p_, fine.rhs});
    }
    const Totals totals = descend(tasks);

    Advance advance = advance_of(totals, step_scale, hierarchy_.updates(0));
    advance.residual = residual_ = std::sqrt(totals[kDefectSquares]) / scale_;
    advance.refreshed = refresh;
    if (refresh) true_residual_ = residual_;
    rounding_ = rounding_per_size_ * std::max({advance.highest, -advance.lowest, 0.0});
    return advance;
  }

  Index levels() const override { return hierarchy_.levels(); }

 private:
  static constexpr double kRefreshAfter = 1e-3;

  Totals descend(TripBuilder<H>& tasks) {
    hierarchy_.add_descent(0, tasks);
    return hierarchy_.executor().run(tasks.trip(), true);
  }

  Totals ascend() {
    const Level<H>& fine = hierarchy_.level(0);
    TripBuilder<H> tasks(fine);
    hierarchy_.add_ascent(0, tasks);
    return hierarchy_.executor().run(
        tasks.then().add(Products<H>{{}, fine.links, fine.rhs, fine.z, p_}).trip(), true);
  }

  // Minimises the energy of the error. Where z adds no new direction to p, z is taken alone.
  static std::pair<double, double> best_mixture(const Totals& t) {
    const double determinant = t[kZAZ] * t[kPAP] - t[kZAP] * t[kZAP];
    if (!(determinant > 1e-4 * t[kZAZ] * t[kPAP])) return {t[kZAZ] == 0 ? 0 : t[kZR] / t[kZAZ], 0};
    return {(t[kZR] * t[kPAP] - t[kPR] * t[kZAP]) / determinant,
            (t[kPR] * t[kZAZ] - t[kZR] * t[kZAP]) / determinant};
  }

  Hierarchy<H> hierarchy_;
  Plane<H> p_;
  double scale_, rounding_per_size_;
  double residual_ = 0, true_residual_ = 0, rounding_ = 0;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Iteration> make_iteration(const Strategy& strategy, const System& system,
                                          Executors& executors, const Scales& scales, double square_scale,
                                          Precision precision) {
  const auto make = [&]<class H>(Executor<H>& executor) -> std::unique_ptr<Iteration> {
    Hierarchy<H> hierarchy(executor, system, strategy.uniform, scales.anisotropy, strategy.coarsest_points);
    if (!strategy.conjugate) return std::make_unique<Cycles<H>>(std::move(hierarchy), square_scale);
    const double largest_diagonal = 4 * scales.weakest * scales.contrast;
    const double rounding = epsilon_of(precision) * largest_diagonal * std::sqrt(system.free_points()) / 4;
    return std::make_unique<ConjugateGradients<H>>(std::move(hierarchy), square_scale, rounding);
  };
  return strategy.wide ? make(*executors.wide) : make(*executors.narrow);
}

}  // namespace gridsolve::multigrid
