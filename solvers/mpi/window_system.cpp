#include "solvers/mpi/window_system.hpp"

#include <array>

#include "solvers/mpi/world.hpp"
#include "solvers/staged_assembly.hpp"

namespace gridsolve::mpi {
namespace {

// Cuts [begin, end) where ownership changes and where the grid has a gap.
std::vector<Interval> pieces_of(Index begin, Index end, const WindowAxis& axis, Interval owned) {
  std::array cuts{begin, end, owned.begin, owned.end, axis.stretches().back().begin};
  std::ranges::sort(cuts);
  std::vector<Interval> pieces;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    if (begin <= cuts[i - 1] && cuts[i - 1] < cuts[i] && cuts[i] <= end)
      pieces.push_back({cuts[i - 1], cuts[i]});
  }
  return pieces;
}

}  // namespace

double WindowSystem::assemble(Rect area, const Planes& planes) const {
  const Rect owned = window_.owned;
  double rhs_squares = 0;
  for (const Interval y : pieces_of(area.y0, area.y1, window_.y, {owned.y0, owned.y1})) {
    for (const Interval x : pieces_of(area.x0, area.x1, window_.x, {owned.x0, owned.x1})) {
      const double squares = assemble_part({x.begin, y.begin, x.end, y.end}, area, planes);
      if (owned.contains(x.begin, y.begin)) rhs_squares += squares;
    }
  }
  seal(area, planes.coefficients);
  return rhs_squares;
}

double WindowSystem::assemble_part(Rect part, Rect area, const Planes& planes) const {
  if (part == area) return grid_.assemble(window_.to_grid(area), planes);
  return assemble_staged(grid_, window_.to_grid(part), planes, [&](const double* dense, double* plane) {
    copy_part(part, part, dense, area, plane);
  });
}

void WindowSystem::seal(Rect area, const Coefficients<double*>& planes) const {
  using Face = double* Coefficients<double*>::*;
  const auto seal_line = [&](Rect line, Face face) {
    if (planes.*face == nullptr && planes.leak == nullptr) return;
    std::vector<double> conductance(line.count()), inverse_diagonal(line.count());
    Planes wanted;
    wanted.coefficients.inverse_diagonal = inverse_diagonal.data();
    wanted.coefficients.*face = conductance.data();
    for (const Interval y : pieces_of(line.y0, line.y1, window_.y, {})) {
      for (const Interval x : pieces_of(line.x0, line.x1, window_.x, {})) {
        assemble_part({x.begin, y.begin, x.end, y.end}, line, wanted);
      }
    }
    for (Index y = line.y0, i = 0; y < line.y1; ++y) {
      for (Index x = line.x0; x < line.x1; ++x, ++i) {
        if (planes.*face != nullptr) (planes.*face)[area.offset(x, y)] = 0;
        if (planes.leak != nullptr && inverse_diagonal[i] != 0)
          planes.leak[area.offset(x, y)] += conductance[i];
      }
    }
  };
  // A uniform ring has no place to record a cut, and is as well off joined up.
  const auto seals = [&](const WindowAxis& axis) { return !axis.axis().periodic || !interior(); };
  for (Index x = area.x0; x < area.x1 && seals(window_.x); ++x) {
    if (window_.x.cut_before(x)) seal_line({x, area.y0, x + 1, area.y1}, &Coefficients<double*>::west);
    if (window_.x.cut_after(x)) seal_line({x, area.y0, x + 1, area.y1}, &Coefficients<double*>::east);
  }
  for (Index y = area.y0; y < area.y1 && seals(window_.y); ++y) {
    if (window_.y.cut_before(y)) seal_line({area.x0, y, area.x1, y + 1}, &Coefficients<double*>::south);
    if (window_.y.cut_after(y)) seal_line({area.x0, y, area.x1, y + 1}, &Coefficients<double*>::north);
  }
}

Survey WindowSystem::pooled(Survey own) const {
  Survey all{static_cast<double>(grid_.topology().extent().count()), 0, 0};
  for (const Survey& each : from_each(own)) {
    all.rhs_squares += each.rhs_squares;
    all.largest_start = std::max(all.largest_start, each.largest_start);
  }
  return all;
}

}  // namespace gridsolve::mpi
