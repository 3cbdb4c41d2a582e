// Residuals are multiplied by a power of two, `scale`, to keep them in the range of single precision.
#include "solvers/multigrid/iteration.hpp"

#include <cmath>

#include "solvers/multigrid/hierarchy.hpp"

namespace gridsolve::multigrid {
namespace {

// The step was the measured change over `change_scale`.
Advance advance_of(const Totals& totals, double scale, double change_scale, Index updates) {
  return {std::sqrt(totals[kResidualSquares]) / scale,
          false,
          totals[kLargestChange] / change_scale,
          totals[kChangeSum] / change_scale,
          std::sqrt(totals[kChangeSquares]) / change_scale,
          totals[kExchangeChange] / change_scale,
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
    const Index lifetime = kHalfSweeps * (fine.topology.y.has_seam() ? 2 : 1) + 2;
    for (Plane<H>* plane : {&fine.rhs, &fine.z}) {
      *plane = fine.keep(hierarchy_.executor().allocate({.topology = fine.topology, .lifetime = lifetime}));
    }
  }

  Advance advance(bool /*refresh*/) override {
    const Index trips = cycles_ == 0 ? 2 : 1, points = hierarchy_.level(0).topology.extent().count();
    if (cycles_ == 0) hierarchy_.executor().run(trip(1), false);
    hierarchy_.solve_below(0);
    // A cycle falls short of each mode by between 0 and kShortfall. Chebyshev's points cover that range best.
    constexpr std::array kNodes{0.69, 0.04, 0.96, 0.31};
    const double stretch = 1 / (1 - kShortfall * kNodes[cycles_++ % kNodes.size()]);
    return advance_of(hierarchy_.executor().run(trip(stretch), true), scale_, scale_ / stretch,
                      trips * kHalfSweeps * points / 2 + hierarchy_.updates(1));
  }

  Index levels() const override { return hierarchy_.levels(); }

 private:
  static constexpr int kHalfSweeps = 7;
  static constexpr double kShortfall = 0.11;

  // Red points have no residual before it or after, however far the change is stretched.
  Trip<H> trip(double stretch) {
    const Level<H>&fine = hierarchy_.level(0), &coarse = hierarchy_.level(1);
    TripBuilder<H> tasks(fine);
    tasks.add(Defect<H>{{}, fine.rhs, scale_}).interpolate(coarse.z, fine.z, false);
    for (int half = 0; half < kHalfSweeps; ++half) {
      tasks.then().relax(fine.rhs, fine.z, half % 2 == 0 ? kRed : kBlack);
    }
    tasks.add(Measure<H>{{}, fine.links.leak, fine.z}).add(Correct<H>{{}, fine.z, stretch / scale_});
    return tasks.restrict_to(coarse.rhs, fine.rhs, fine.z, stretch).trip();
  }

  Hierarchy<H> hierarchy_;
  double scale_;
  std::size_t cycles_ = 0;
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
      residual_ = peak_ = std::sqrt(descend(tasks)[kDefectSquares]) / scale_;
    }
    hierarchy_.solve_below(0);
    const auto [of_z, of_p] = best_mixture(ascend());

    TripBuilder<H> tasks(fine);
    const double step_scale = scale_;
    tasks.add(Combine<H>{{}, fine.z, p_, H(of_z), H(of_p)}).add(Measure<H>{{}, fine.links.leak, p_});
    tasks.add(Correct<H>{{}, p_, 1 / scale_}).then();
    // The recurrence drifts by the rounding of its largest value so far. Replacing it helps only while that
    // is well above the rounding of the iterate.
    refresh = refresh || (residual_ < kRefreshAfter * peak_ && peak_ > 100 * rounding_);
    if (refresh) {
      if (std::isnormal(static_cast<float>(residual_)))
        scale_ = std::ldexp(1.0, -std::ilogb(std::max(residual_, rounding_)));
      tasks.add(Defect<H>{{}, fine.rhs, scale_});
    } else {
      tasks.add(Deduct<H>{{}, fine.links, p_, fine.rhs});
    }
    const Totals totals = descend(tasks);

    Advance advance = advance_of(totals, scale_, step_scale, hierarchy_.updates(0));
    advance.residual = residual_ = std::sqrt(totals[kDefectSquares]) / scale_;
    advance.refreshed = refresh;
    peak_ = refresh ? residual_ : std::max(peak_, residual_);
    rounding_ = rounding_per_size_ * std::max({advance.highest, -advance.lowest, 0.0});
    return advance;
  }

  Index levels() const override { return hierarchy_.levels(); }

 private:
  static constexpr double kRefreshAfter = 1e-4;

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
  double residual_ = 0, peak_ = 0, rounding_ = 0;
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
