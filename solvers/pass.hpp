// A pass is a few sweeps, spelt out as the stages that a back end pipelines in one trip through memory.
#pragma once

#include <utility>
#include <vector>

#include "solvers/settings.hpp"
#include "solvers/topology.hpp"

namespace gridsolve {

// Which values of its neighbours a point sees.
enum class Order {
  kSimultaneous,   // Jacobi: all from before the stage
  kLexicographic,  // Gauss-Seidel: the serial loop, x fastest
  kColoured,       // red-black: one colour a stage
};

struct Relaxation {
  Order order = Order::kColoured;
  double omega = 1;
};

// One application of the stencil. Each stage widens what a point depends on by one.
struct Stage {
  static constexpr int kEveryColour = -1, kUnchecked = -1;

  bool updates = true;  // if not, it only measures the residual
  int colour = kEveryColour;
  int check = kUnchecked;  // which of the pass's totals its terms go to

  bool operator==(const Stage&) const = default;
};

struct Pass {
  std::vector<Stage> stages;
  Norm norm = Norm::kResidual;
  int checks = 0;
  bool undoable = false;  // a check comes before the last sweep, so the pass may have to be replayed
  bool deferred = false;  // its totals come out with those of the next pass that is not

  // Under MPI, the points that this rank owns. Only they add to the totals, and only they need come out
  // right. For Gauss-Seidel these are whole rows and nothing else may change: stage k takes the rows k lower,
  // and goes on to the last row if the area does.
  std::optional<Rect> area = {};
  bool operator==(const Pass&) const = default;
};

// The distinct passes that a solve ran, and how often. The modelled counters are worked out from it.
struct Ledger {
  std::vector<std::pair<Pass, Index>> entries;

  void record(const Pass& pass);
};

// `sweeps` sweeps that follow `done` earlier ones, checked after each multiple of `check_every` (0: never).
Pass plan_pass(const Topology& topology, Order order, Index done, Index sweeps, Index check_every, Norm norm);

// Measures the residual and changes nothing.
inline Pass residual_pass() { return {{{false, Stage::kEveryColour, 0}}, Norm::kResidual, 1}; }

// Joins two totals, or a total and a term: the larger for kMaxChange, else the sum. NaN wins.
template <class T>
GRIDSOLVE_HD constexpr T combine(Norm norm, T a, T b) {
  if (norm != Norm::kMaxChange) return a + b;
  return a < b || b != b ? b : a;  // NOLINT(misc-redundant-expression): isnan is not constexpr
}

GRIDSOLVE_HD constexpr bool sums_squares(Norm norm) {
  return norm == Norm::kResidual || norm == Norm::kL2Change;
}

// What one free point's residual or change adds to a total.
template <class T>
GRIDSOLVE_HD constexpr T term(Norm norm, T value, T square_scale) {
  if (sums_squares(norm)) return (value * square_scale) * (value * square_scale);
  return value < 0 ? -value : value;
}

}  // namespace gridsolve
