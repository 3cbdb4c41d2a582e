#include "solvers/multigrid/algebraic/choice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gridsolve::algebraic {
namespace {

constexpr Index kPatchSide = 16, kMinPatches = 8, kMaxPatches = 256;
constexpr double kSharp = 20;  // the ratio of the conductances on either side of a point
// Of the points, those at a corner of an interface. Algebraic levels cost several structured solves, so media
// with fewer are left to show by slow convergence that they need them.
constexpr double kCornerShare = 0.04;

bool sharp(double a, double b) { return std::max(a, b) > kSharp * std::min(a, b); }

}  // namespace

bool finely_divided(const System& system) {
  const Extent grid = system.topology().extent();
  // Edges would count as interfaces.
  const Rect inner{1, 1, grid.nx - 1, grid.ny - 1};
  if (inner.empty()) return false;
  const Extent patch{lesser(kPatchSide, inner.width()), lesser(kPatchSide, inner.height())};
  const Index patches = std::clamp(grid.count() / (32 * patch.count()), kMinPatches, kMaxPatches);
  std::vector<double> west(patch.count()), east = west, south = west, north = west;
  Index corners = 0;
  for (Index k = 0; k < patches; ++k) {
    // Evenly up the grid, and across it in steps of the golden ratio, which no regular pattern keeps time
    // with.
    const double across = std::fmod((k + 1) * std::numbers::phi, 1), up = (k + 0.5) / patches;
    const Index x = 1 + std::lround(across * (inner.width() - patch.nx));
    const Index y = 1 + std::lround(up * (inner.height() - patch.ny));
    system.assemble({x, y, x + patch.nx, y + patch.ny},
                    {{west.data(), east.data(), south.data(), north.data(), nullptr, nullptr, nullptr}});
    for (Index p = 0; p < patch.count(); ++p)
      corners += sharp(west[p], east[p]) && sharp(south[p], north[p]) ? 1 : 0;
  }
  return corners > kCornerShare * patches * patch.count();
}

}  // namespace gridsolve::algebraic
