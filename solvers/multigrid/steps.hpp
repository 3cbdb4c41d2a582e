// The steps that multigrid is made of. Each acts at one point, and no point of a task reads what another
// point of that task writes. Their formulas are in steps.inc. H is the precision of the hierarchy.
#pragma once

#include <array>
#include <limits>
#include <variant>

#include "solvers/multigrid/plane.hpp"

namespace gridsolve::multigrid {

// What steps add up over their points. From kFirstPeak on, the largest term is kept instead.
enum Tally {
  kResidualSquares,
  kDefectSquares,
  kNetDefect,
  kAnchoring,
  kExchange,  // the gross flow between the free points and what anchors them
  kChangeSum,
  kChangeSquares,
  kExchangeChange,
  kZR,
  kPR,
  kZAZ,
  kZAP,
  kPAP,
  kShareX,
  kShareY,
  kRoundingSquares,  // of the residual that a relative error of 1 in each value would leave
  kLargestChange,
  kHighest,
  kMinusLowest,
  kLargestDiagonal,
  kLargestInverse,
  kTallies,
  kFirstPeak = kLargestChange,
};

template <Tally... kEach>
inline constexpr unsigned kTallySet = (0U | ... | (1U << kEach));

struct Totals {
  static constexpr double kNoPeak = -std::numeric_limits<double>::infinity();

  GRIDSOLVE_HD Totals() {
    for (int tally = 0; tally < kTallies; ++tally) of[tally] = tally < kFirstPeak ? 0 : kNoPeak;
  }

  GRIDSOLVE_HD void include(int tally, double term) {
    of[tally] = tally < kFirstPeak ? of[tally] + term : (term > of[tally] ? term : of[tally]);
  }

  GRIDSOLVE_HD void include(const Totals& other) {
    for (int tally = 0; tally < kTallies; ++tally) include(tally, other.of[tally]);
  }

  GRIDSOLVE_HD double operator[](Tally tally) const { return of[tally]; }

  double of[kTallies];
};

// A level's operator, as conductances and a leak: a stored diagonal would lose the row sums to rounding.
// `rising` joins (x, y) to (x + 1, y + 1), and `falling` joins (x + 1, y) to (x, y + 1). A point that takes
// no part has no links and an `inverse` diagonal of zero.
template <class H>
struct Links {
  Plane<H> east, north, rising, falling, leak, inverse;
};

// What a point between two coarse points takes from each.
template <class H>
struct Weights {
  Plane<H> before, after;
};

// What the cell above and right of a coarse point adds to the links along its sides and the leaks at its
// corners.
template <class H>
struct CellParts {
  Plane<H> bottom, top, left, right, leak[4];
};

// A step hides the members that differ. outputs() lists the planes that it writes.
struct StepTraits {
  static constexpr bool kOnLayout = false;  // it uses the back end's system or iterate
  static constexpr bool kInCycle = false;   // plain cycles spend their time in it, so it is worth more code
  static constexpr unsigned kTallied = 0;
};

struct CycleStep : StepTraits {
  static constexpr bool kInCycle = true;
};

// Finds the sizes of the system, the iterate and its residual. Flows are multiplied by `scale`.
template <class H>
struct Inspect : StepTraits {
  static constexpr bool kOnLayout = true;
  static constexpr unsigned kTallied =
      kTallySet<kDefectSquares, kNetDefect, kAnchoring, kExchange, kHighest, kMinusLowest, kShareX, kShareY,
                kRoundingSquares, kLargestDiagonal, kLargestInverse>;
  double scale;
  auto outputs() const { return std::array<Plane<H>, 0>{}; }
};

// Copies the system's coefficients.
template <class H>
struct Import : StepTraits {
  static constexpr bool kOnLayout = true;
  Links<H> links;
  auto outputs() const { return std::array{links.east, links.north, links.leak, links.inverse}; }
};

// residual = scale (b - A u), worked out in the iterate's precision.
template <class H>
struct Defect : CycleStep {
  static constexpr bool kOnLayout = true;
  static constexpr unsigned kTallied = kTallySet<kDefectSquares>;
  Plane<H> residual;
  double scale;
  auto outputs() const { return std::array{residual}; }
};

// u += scale change. The only step that writes the iterate.
template <class H>
struct Correct : CycleStep {
  static constexpr bool kOnLayout = true;
  static constexpr unsigned kTallied = kTallySet<kHighest, kMinusLowest>;
  Plane<H> change;
  double scale;
  auto outputs() const { return std::array<Plane<H>, 0>{}; }
};

// A correction is zero at fixed points, so links to them become leaks...
template <class H>
struct Anchor : StepTraits {
  Links<H> links;
  auto outputs() const { return std::array{links.leak}; }
};

// ...and are then cut.
template <class H>
struct Detach : StepTraits {
  Links<H> links;
  auto outputs() const { return std::array{links.east, links.north}; }
};

// Finds the weights of points that lie between coarse points. `ground` is what they lack of summing to 1.
template <class H>
struct Weigh : StepTraits {
  Links<H> links;
  Weights<H> weights;
  Plane<H> ground;
  bool along_x;
  auto outputs() const { return std::array{weights.before, weights.after, ground}; }
};

// The Galerkin product over a cell of 1 or 2 intervals each way, from the coarse point at its lower left.
template <class H>
struct Project : StepTraits {
  Links<H> links;
  Weights<H> weights;
  Plane<H> ground;
  int width, height;
  CellParts<H> parts;
  Plane<H> rising, falling;
  auto outputs() const {
    return std::array{parts.bottom,  parts.top,     parts.left,    parts.right, parts.leak[0],
                      parts.leak[1], parts.leak[2], parts.leak[3], rising,      falling};
  }
};

// Sums the parts of the cells around a coarse point.
template <class H>
struct Assemble : StepTraits {
  CellParts<H> parts;
  Links<H> links;
  auto outputs() const { return std::array{links.east, links.north, links.leak}; }
};

template <class H>
struct Invert : StepTraits {
  Links<H> links;
  auto outputs() const { return std::array{links.inverse}; }
};

template <class H>
struct Clear : StepTraits {
  Plane<H> z;
  auto outputs() const { return std::array{z}; }
};

// Relaxes a field of zeros.
template <class H>
struct Start : CycleStep {
  Plane<H> inverse, rhs, z;
  auto outputs() const { return std::array{z}; }
};

// Gauss-Seidel on A z = rhs. Only coarse levels have diagonal links.
template <class H, bool kDiagonals>
struct Relax : CycleStep {
  Links<H> links;
  Plane<H> rhs, z;
  auto outputs() const { return std::array{z}; }
};

// residual = rhs - stretch A z
template <class H, bool kDiagonals>
struct Residual : CycleStep {
  static constexpr unsigned kTallied = kDiagonals ? 0 : kTallySet<kResidualSquares>;
  Links<H> links;
  Plane<H> rhs, z, residual;
  H stretch;
  auto outputs() const { return std::array{residual}; }
};

// At coarse points. Cell centres were relaxed last, so their residual is only rounding, and rough weights do.
// Dropping it would leave a net source, which a weakly anchored problem amplifies.
template <class H>
struct Restrict : CycleStep {
  Weights<H> weights;
  Plane<H> residual, coarse;
  auto outputs() const { return std::array{coarse}; }
};

// At coarse points (dx = dy = 0), or between them along x or y. Cell centres follow by being relaxed first.
template <class H>
struct Interpolate : CycleStep {
  Weights<H> weights;
  Plane<H> inverse, coarse, z;
  int dx, dy;
  bool adds;
  auto outputs() const { return std::array{z}; }
};

// The inner products from which conjugate gradients choose their next step.
template <class H>
struct Products : StepTraits {
  static constexpr unsigned kTallied = kTallySet<kZR, kPR, kZAZ, kZAP, kPAP>;
  Links<H> links;
  Plane<H> r, z, p;
  auto outputs() const { return std::array<Plane<H>, 0>{}; }
};

// p = of_z z + of_p p
template <class H>
struct Combine : StepTraits {
  Plane<H> z, p;
  H of_z, of_p;
  auto outputs() const { return std::array{p}; }
};

// r -= A p
template <class H>
struct Deduct : StepTraits {
  static constexpr unsigned kTallied = kTallySet<kDefectSquares>;
  Links<H> links;
  Plane<H> p, r;
  auto outputs() const { return std::array{r}; }
};

// The size of a change, and of its effect on the fluxes.
template <class H>
struct Measure : CycleStep {
  static constexpr unsigned kTallied = kTallySet<kChangeSum, kChangeSquares, kExchangeChange, kLargestChange>;
  Plane<H> leak, change;
  auto outputs() const { return std::array<Plane<H>, 0>{}; }
};

template <class H>
using Step = std::variant<Inspect<H>, Import<H>, Defect<H>, Correct<H>, Anchor<H>, Detach<H>, Weigh<H>,
                          Project<H>, Assemble<H>, Invert<H>, Clear<H>, Start<H>, Relax<H, false>,
                          Relax<H, true>, Residual<H, false>, Residual<H, true>, Restrict<H>, Interpolate<H>,
                          Products<H>, Combine<H>, Deduct<H>, Measure<H>>;

}  // namespace gridsolve::multigrid
