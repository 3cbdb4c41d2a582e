#include "solvers/discrete/supply.hpp"

#include <algorithm>
#include <utility>

#include "solvers/discrete/faces.hpp"
#include "solvers/discrete/tally.hpp"
#include "solvers/padded.hpp"

namespace gridsolve {
namespace {

// A total_source is exact however it falls on the grid, and so is the edge of the domain. Those points become
// NaN, which keeps them out of the roughness.
void hide_exact_points(const Medium& medium, Rect area, double* source) {
  medium.regions.labels.for_each(area, [&](const Run& run) {
    const Cover& cover = medium.cover(run.label);
    if (cover.role == Role::kDomain && (cover.source == 0 || !medium.region(cover.source).total_source))
      return;
    std::fill_n(source + area.offset(run.x0, run.y), run.count(), std::nan(""));
  });
}

double bend(double before, double here, double after) {
  const double magnitude = std::abs((before - here) + (after - here));
  return magnitude > 0 ? magnitude : 0;
}

void add_sources(const Medium& medium, const Parts& parts, Rect area, Tally<Supply>& tally) {
  const Mesh& mesh = medium.mesh;
  if (medium.source.zero()) return;
  const Rect around = intersect(grown(area), mesh.all());
  Scratch source(around.count());
  medium.source.paint(around, source.data());
  parts.labels.for_each(area, [&](const Run& run) {
    if (run.label == 0) return;
    const double* f = &source[around.offset(run.x0, run.y)];
    tally.add(run.label, {mesh.cell_area * mesh.weighted_sum(run, [&](Index i) { return f[i]; }),
                          mesh.cell_area * mesh.weighted_sum(run, [&](Index i) { return std::abs(f[i]); })});
  });
  hide_exact_points(medium, around, source.data());
  parts.labels.for_each(area, [&](const Run& run) {
    if (run.label == 0) return;
    const double* f = &source[around.offset(run.x0, run.y)];
    const Index up = run.y > around.y0 && run.y + 1 < around.y1 ? around.width() : 0;
    const Run inner{run.y, greater(run.x0, around.x0 + 1), lesser(run.x1, around.x1 - 1), run.label};
    double bends = mesh.weighted_sum(run, [&](Index i) { return bend(f[i - up], f[i], f[i + up]); });
    f += inner.x0 - run.x0;
    if (inner.count() > 0)
      bends += mesh.weighted_sum(inner, [&](Index i) { return bend(f[i - 1], f[i], f[i + 1]); });
    tally.add(run.label, {.roughness = mesh.cell_area * bends});
  });
}

void add_fluxes(const Medium& medium, const Parts& parts, Rect area, Tally<Supply>& tally) {
  std::vector<Face> faces = faces_of(medium, area);
  const auto line = [](const Face& f) { return std::pair(f.side, faces_x(f.side) ? f.x : f.y); };
  const auto along = [](const Face& f) { return faces_x(f.side) ? f.y : f.x; };
  std::ranges::sort(faces, {}, [&](const Face& f) { return std::pair(line(f), along(f)); });
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const Face& face = faces[i];
    const Label part = parts.labels.at(face.x, face.y);
    if (part == 0) continue;
    const bool flanked = i > 0 && i + 1 < faces.size() && line(faces[i - 1]) == line(faces[i + 1]) &&
                         along(faces[i + 1]) - along(faces[i - 1]) == 2;
    const double length = medium.mesh.length(face.x, face.y, face.side);
    tally.add(part, {face.flux * length, std::abs(face.flux) * length,
                     flanked ? bend(faces[i - 1].flux, face.flux, faces[i + 1].flux) * length : 0});
  }
}

}  // namespace

Supply& Supply::operator+=(const Supply& more) {
  net += more.net;
  gross += more.gross;
  roughness += more.roughness;
  cells += more.cells;
  points += more.points;
  return *this;
}

bool Supply::balances() const {
  // Inputs may have been stored as float32. The trapezoid rule errs by a twelfth of the second differences
  // and the midpoint rule by less; twice that is allowed. Noise is all roughness, so the allowance has a
  // ceiling, which falls as the part is better resolved.
  const double rounding = 1e-7 * gross, ceiling = gross * std::min(0.05, 2 / std::sqrt(points));
  return std::abs(net) <= rounding + std::min(roughness / 6, ceiling);
}

Spool<Supply> supplies_of(const Medium& medium, const Parts& parts) {
  Spool<Supply> supplies(parts.count + 1);
  add_up<Supply>(chunks_of(medium.mesh.all()), supplies, [&](Rect area, Tally<Supply>& tally) {
    parts.labels.for_each(area, [&](const Run& run) {
      if (run.label != 0) tally.add(run.label, {.cells = medium.mesh.share(run), .points = run.count()});
    });
    add_sources(medium, parts, area, tally);
  });
  add_up<Supply>(areas_with_faces(medium), supplies,
                 [&](Rect area, Tally<Supply>& tally) { add_fluxes(medium, parts, area, tally); });
  return supplies;
}

}  // namespace gridsolve
