#include "solvers/multigrid/strategy.hpp"

#include <algorithm>
#include <cstdlib>

#include "solvers/multigrid/algebraic/choice.hpp"
#include "solvers/multigrid/hierarchy.hpp"

namespace gridsolve::multigrid {
namespace {

Index points_of(const System& system) { return system.topology().extent().count(); }

// Rounding a correction to single precision roughens it. That must cost less energy, across the strongest
// links, than the smoothest error has across the weakest.
bool needs_double(const System& system, const Scales& scales) {
  const Extent grid = system.topology().extent();
  const double side = greater(grid.nx, grid.ny),
               stiffness = std::max(scales.anisotropy, 1 / scales.anisotropy);
  return scales.contrast * stiffness * side * side > 2e14;
}

// Four levels down, where algebraic levels cost next to nothing.
Index handover_points(const System& system) { return greater(points_of(system) / 200, kDirectPoints); }

}  // namespace

Strategy first_strategy(const System& system, bool uniform, const Scales& scales) {
  if (!system.interior() && points_of(system) > kDirectPoints && algebraic::finely_divided(system)) {
    return {uniform, true, needs_double(system, scales), points_of(system)};
  }
  // Islands of good conductor slip through coarse grids whose spacing is larger than they are.
  const bool conjugate = !uniform || points_of(system) <= kDirectPoints;
  return {uniform, conjugate, conjugate && needs_double(system, scales),
          scales.contrast > 1e5 ? handover_points(system) : kDirectPoints};
}

std::optional<Strategy> next_strategy(const System& system, Strategy slow, const Scales& scales) {
  if (getenv("STAY")) return {};
  if (!slow.conjugate) {
    slow.conjugate = true;
    slow.wide = needs_double(system, scales);
  } else if (slow.coarsest_points < handover_points(system)) {
    slow.coarsest_points = handover_points(system);
  } else if (slow.coarsest_points < points_of(system)) {
    slow.coarsest_points = points_of(system);
  } else if (!slow.wide) {
    slow.wide = true;
  } else {
    return {};
  }
  return slow;
}

const char* hierarchy_name(const System& system, const Strategy& strategy) {
  if (strategy.coarsest_points <= kDirectPoints) return "structured";
  return strategy.coarsest_points < points_of(system) ? "structured+algebraic" : "algebraic";
}

double hierarchy_bytes(const Topology& topology, const std::optional<Interior>& interior) {
  const auto [nx, ny] = topology.extent();
  const double plane = 2.0 * sizeof(float) * PlaneStorage(PlaneSpec{{topology.x, {1, false}}}).odd * ny;
  // The coarse levels together have a third of the points or, where one axis is halved at a time, as many.
  const bool isotropic = !interior || interior->coefficients.east == interior->coefficients.north;
  const double coarse = isotropic && lesser(nx, ny) > 64 ? 1.0 / 3 : 1;
  return interior ? plane * (2 * coarse) : plane * (9 + 10 * coarse);
}

double algebraic_bytes(const System& system, const Strategy& strategy) {
  if (strategy.coarsest_points < greater(points_of(system), kDirectPoints + 1)) return 0;
  constexpr int kPlanes = 9;  // the finest level's seven, and two copies on their way to the host
  const double element = strategy.wide ? sizeof(double) : sizeof(float);
  return (kPlanes * element + algebraic::kBytesPerPoint) * points_of(system);
}

}  // namespace gridsolve::multigrid
