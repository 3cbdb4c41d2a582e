// One level of the hierarchy, and the trips over it.
#pragma once

#include "solvers/multigrid/executor.hpp"

namespace gridsolve::multigrid {

// Where the coefficients of a uniform problem repeat. Each level has few different rows, and stores only
// those.
struct Repeats {
  std::vector<Rows> runs;  // in these, each row equals the one two below. None: rows are not shared
  Rect steady;             // the same for columns, away from the bottom and top
};

template <class H>
struct Level {
  Topology topology;
  Repeats repeats;
  bool diagonals = false;
  bool halves_x = false, halves_y = false;  // on the way to the next level
  Links<H> links = {};
  Weights<H> weights = {};
  Plane<H> rhs = {}, z = {}, residual = {};
  std::vector<std::shared_ptr<void>> storage = {};

  bool has_centres() const { return halves_x && halves_y; }
  Points coarse_points() const { return kEvenEven | (halves_x ? 0 : kOddEven) | (halves_y ? 0 : kEvenOdd); }
  Points between_x() const { return halves_x ? kOddEven | (halves_y ? 0 : kOddOdd) : 0; }
  Points between_y() const { return halves_y ? kEvenOdd | (halves_x ? 0 : kOddOdd) : 0; }

  // Keeps a plane alive as long as the level.
  Plane<H> keep(OwnedPlane<H> plane) {
    storage.push_back(std::move(plane.storage));
    return plane;
  }
};

// The points that one relaxation task may take, as no two of them are neighbours.
inline constexpr Points kRed = kEvenEven | kOddOdd, kBlack = kOddEven | kEvenOdd;

// Spells out a trip, task by task.
template <class H>
class TripBuilder {
 public:
  explicit TripBuilder(const Level<H>& level)
      : level_(level), trip_{level.topology, {}, level.repeats.steady} {}

  // What is added next may depend on the rows beside it.
  TripBuilder& then() {
    if (!trip_.tasks.empty()) lag_ = trip_.tasks.back().lag + 1;
    return *this;
  }

  TripBuilder& add(const Step<H>& step, Points points = kAllPoints) {
    return add(step, points, whole(level_.topology.extent()));
  }

  TripBuilder& add(const Step<H>& step, Points points, Rect area) {
    if (points != 0 && !area.empty()) trip_.tasks.push_back({step, points, area, lag_});
    return *this;
  }

  TripBuilder& fetch(const Plane<H>& plane) {
    trip_.distant.push_back(plane);
    return *this;
  }

  // An odd ring ends on the colour that it begins with, so its last column and row are relaxed apart.
  TripBuilder& relax(const Plane<H>& rhs, const Plane<H>& z, Points colour) {
    const Step<H> step = level_.diagonals ? Step<H>{Relax<H, true>{{}, level_.links, rhs, z}}
                                          : Step<H>{Relax<H, false>{{}, level_.links, rhs, z}};
    const auto [across, up] = level_.topology;
    const Index x = across.size - (across.has_seam() ? 1 : 0), y = up.size - (up.has_seam() ? 1 : 0);
    const Points even_x = colour & (kEvenEven | kEvenOdd), even_y = colour & (kEvenEven | kOddEven);
    add(step, colour, {0, 0, x, y}).add(step, even_x, {x, 0, across.size, y});
    if (!up.has_seam() || even_y == 0) return *this;
    return then()
        .add(step, even_y, {0, y, x, up.size})
        .add(step, even_x & even_y, {x, y, across.size, up.size});
  }

  // Hands what stretch z leaves of rhs to the next level. Cell centres must have been relaxed last.
  TripBuilder& restrict_to(const Plane<H>& coarse, const Plane<H>& rhs, const Plane<H>& z,
                           double stretch = 1) {
    const Plane<H>& left = level_.residual;
    const Step<H> step = level_.diagonals
                             ? Step<H>{Residual<H, true>{{}, level_.links, rhs, z, left, H(stretch)}}
                             : Step<H>{Residual<H, false>{{}, level_.links, rhs, z, left, H(stretch)}};
    then().add(step).fetch(coarse);
    return then().add(Restrict<H>{{}, level_.weights, left, coarse}, level_.coarse_points());
  }

  // Cell centres must be relaxed next.
  TripBuilder& interpolate(const Plane<H>& coarse, const Plane<H>& z, bool adds) {
    const auto step = [&](int dx, int dy) {
      return Interpolate<H>{{}, level_.weights, level_.links.inverse, coarse, z, dx, dy, adds};
    };
    fetch(coarse)
        .add(step(0, 0), level_.coarse_points())
        .add(step(1, 0), level_.between_x())
        .add(step(0, 1), level_.between_y());
    return add(Clear<H>{{}, z}, !adds && level_.has_centres() ? kOddOdd : 0);
  }

  Trip<H>& trip() { return trip_; }

 private:
  const Level<H>& level_;
  Trip<H> trip_;
  Index lag_ = 0;
};

}  // namespace gridsolve::multigrid
