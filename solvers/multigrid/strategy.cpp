#include "solvers/multigrid/strategy.hpp"

#include <algorithm>

#include "solvers/multigrid/algebraic/choice.hpp"
#include "solvers/multigrid/hierarchy.hpp"

namespace gridsolve::multigrid {
namespace {

Index points_of(const System& system) { return system.topology().extent().count(); }

// Rounding a correction to single precision roughens it. That must cost less energy, across the strongest
// links, than the softest error has: a bend across the weakest, or a shift against the anchors.
bool needs_double(const System& system, const Scales& scales) {
  const Extent grid = system.topology().extent();
  const double side = greater(grid.nx, grid.ny),
               stiffness = std::max(scales.anisotropy, 1 / scales.anisotropy);
  const double bending = stiffness * side * side;
  const double shifting = scales.anchoring > 0 ? grid.count() * scales.weakest / scales.anchoring : 0;
  return scales.contrast * std::max(bending, shifting) > 2e14;
}

// Four levels down, where algebraic levels cost next to nothing.
Index handover_points(const System& system) { return greater(points_of(system) / 200, kDirectPoints); }

double level_bytes(const Topology& topology, const Strategy& strategy, double stretch, int threads) {
  const auto [nx, ny] = topology.extent();
  const double element = strategy.wide ? sizeof(double) : sizeof(float);
  const double row = 2 * element * PlaneStorage(PlaneSpec{{topology.x, {1, false}}}).odd;
  // The coarse levels together have a third of the points or, where one axis is halved at a time, as many.
  const bool isotropic = 1 / kAnisotropic <= stretch && stretch <= kAnisotropic;
  const double coarse = isotropic && lesser(nx, ny) > 64 ? 1.0 / 3 : 1;
  const double planes = (strategy.conjugate ? 5 : 0) + 2 * coarse + (strategy.uniform ? 0 : 4 + 8 * coarse);
  // Rows near an edge share no coefficients, and short-lived ones near a thread's border do not take turns.
  // On a wide, short grid those are most of them.
  const double distinct = strategy.uniform ? 6 * lesser(ny, 14) + 8 * lesser(ny / 3, 16) : 0;
  const double short_lived = strategy.conjugate ? 0 : 3 * lesser(ny, 60 * threads);
  return row * (planes * ny + distinct + short_lived);
}

}  // namespace

Strategy first_strategy(const System& system, bool uniform, const Scales& scales) {
  if (!system.interior() && points_of(system) > kDirectPoints && algebraic::finely_divided(system)) {
    return {uniform, true, needs_double(system, scales), points_of(system)};
  }
  // Islands of good conductor slip through coarse grids whose spacing is larger than they are.
  const bool conjugate = !uniform || points_of(system) <= kDirectPoints;
  return {uniform, conjugate, needs_double(system, scales),
          scales.contrast > 1e5 ? handover_points(system) : kDirectPoints};
}

std::optional<Strategy> next_strategy(const System& system, Strategy slow) {
  if (!slow.conjugate) {
    slow.conjugate = true;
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

double hierarchy_bytes(const Topology& topology, const std::optional<Interior>& interior, int threads) {
  const double stretch = interior ? interior->coefficients.east / interior->coefficients.north : 1;
  return level_bytes(topology, {interior.has_value(), !interior, false, kDirectPoints}, stretch, threads);
}

double unforeseen_bytes(const System& system, const Strategy& strategy, double anisotropy) {
  const int threads = omp_get_max_threads();
  const double bytes = level_bytes(system.topology(), strategy, anisotropy, threads);
  const double foreseen =
      hierarchy_bytes(system.topology(), strategy.uniform ? system.interior() : std::nullopt, threads);
  return bytes > foreseen ? bytes : 0;
}

double algebraic_bytes(const System& system, const Strategy& strategy) {
  if (strategy.coarsest_points < greater(points_of(system), kDirectPoints + 1)) return 0;
  constexpr int kPlanes = 9;  // the finest level's seven, and two copies on their way to the host
  const double element = strategy.wide ? sizeof(double) : sizeof(float);
  return (kPlanes * element + algebraic::kBytesPerPoint) * points_of(system);
}

}  // namespace gridsolve::multigrid
