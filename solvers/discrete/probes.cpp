#include "solvers/discrete/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "solvers/discrete/conductances.hpp"

namespace gridsolve {
namespace {

// A probe's place along one axis: a point, and how far it is from there (0) to the face on `side` (1).
struct Reach {
  Index point;
  Side side;
  double fraction;
};

// The points whose control volumes hold a coordinate: two on a face, none outside the domain.
std::vector<Reach> reaches(const Mesh& mesh, double coordinate, Side low) {
  const Axis axis = faces_x(low) ? mesh.topology.x : mesh.topology.y;
  const double from = mesh.edge_coordinate(low), to = mesh.edge_coordinate(opposite(low));
  const double slack = 1e-9 + 1e-15 * std::max(std::abs(from), std::abs(to)) / mesh.spacing(low);  // in cells
  const double cells = (coordinate - from) / mesh.spacing(low);
  std::vector<Reach> found;
  if (!(cells >= -slack && cells <= (to - from) / mesh.spacing(low) + slack)) return found;
  const double position = cells - mesh.grid.inset();
  for (const double nearest : {std::floor(position + 0.5 + slack), std::floor(position + 0.5 - slack)}) {
    const auto i = static_cast<Index>(nearest);
    if (!axis.has(i) && !mesh.periodic(low)) continue;
    const double distance = std::abs(position - nearest);
    const double fraction = distance < slack ? 0 : distance > 0.5 - slack ? 1 : 2 * distance;
    found.push_back({axis.wrap(i), position < nearest ? low : opposite(low), fraction});
  }
  return found;
}

std::pair<Reach, Reach> locate(const Medium& medium, const Probe& probe) {
  const Mesh& mesh = medium.mesh;
  const std::vector<Reach> columns = reaches(mesh, probe.x, kLeft), rows = reaches(mesh, probe.y, kBottom);
  const std::string title = fmt::format("probe '{}' at x = {:g}, y = {:g}", probe.name, probe.x, probe.y);
  if (columns.empty() || rows.empty()) {
    refuse(probe.origin,
           fmt::format("{} lies outside the domain, which is x = {:g} to {:g}, y = {:g} to {:g}", title,
                       mesh.edge_coordinate(kLeft), mesh.edge_coordinate(kRight),
                       mesh.edge_coordinate(kBottom), mesh.edge_coordinate(kTop)));
  }
  for (const Reach& row : rows) {
    for (const Reach& column : columns) {
      if (medium.role(column.point, row.point) != Role::kInactive) return {column, row};
    }
  }
  const Cover& hole = medium.cover(medium.regions.labels.at(columns[0].point, rows[0].point));
  refuse(probe.origin, title + " lies outside the domain, in inactive " + title_of(medium.region(hole.last)));
}

// A control volume beside the probe.
struct Cell {
  double u = 0;
  bool conductor = false;
  std::array<double, 4> conductivity{}, rise{};  // by Side; the rise to a face that has a condition
  std::vector<Face> faces;
};

std::optional<Cell> read_cell(const Medium& medium, const FieldReader& field, Index x, Index y) {
  const Mesh& mesh = medium.mesh;
  if (!mesh.topology.x.has(x) || !mesh.topology.y.has(y)) return std::nullopt;
  x = mesh.topology.x.wrap(x);
  y = mesh.topology.y.wrap(y);
  if (medium.role(x, y) == Role::kInactive) return std::nullopt;
  Cell cell{.conductor = medium.role(x, y) == Role::kHeld && !mesh.nodes,
            .faces = faces_of(medium, point(x, y))};
  field(point(x, y), &cell.u);
  const Conductances conductances(medium, point(x, y));
  for (const Side side : kSides) cell.conductivity[side] = 1 / conductances.resistivity(x, y, side);
  for (const Face& face : cell.faces) {
    if (face.against_held() || (mesh.nodes && face.segment != nullptr)) continue;
    const double inflow = conductances.through(face) * (face.ambient - cell.u) +
                          face.flux * mesh.length(x, y, face.side) / medium.scale;
    cell.rise[face.side] = inflow / (2 * mesh.shape(x, y, face.side) * cell.conductivity[face.side]);
  }
  return cell;
}

// A mean weighted by conductivity, in which known values outweigh all others.
class Blend {
 public:
  void add(double value, double weight) {
    auto& [sum, total] = sums_[weight == kInfinity ? 1 : 0];
    sum += weight == kInfinity ? value : weight * value;
    total += weight == kInfinity ? 1 : weight;
  }

  double mean() const {
    const auto& [sum, total] = sums_[sums_[1].second > 0 ? 1 : 0];
    return sum / total;
  }

 private:
  std::array<std::pair<double, double>, 2> sums_{};
};

double face_value(const Cell& cell, const std::optional<Cell>& beyond, Side side) {
  if (!beyond) return cell.u + cell.rise[side];
  Blend blend;
  blend.add(cell.u, cell.conductivity[side]);
  blend.add(beyond->u, beyond->conductivity[side]);
  return blend.mean();
}

// Adds a cell's estimate for its corner between two sides, or the value that an edge sets there.
void add_corner(const Mesh& mesh, const Cell& cell, Side across, Side up, Blend& blend) {
  blend.add(cell.u + cell.rise[across] + cell.rise[up],
            std::sqrt(cell.conductivity[across] * cell.conductivity[up]));
  for (const Face& face : cell.faces) {
    if (mesh.nodes || face.segment == nullptr || (face.side != across && face.side != up)) continue;
    const std::optional<InputField>& value = face.segment->condition.value;
    if (!value) continue;
    const Grid& grid = mesh.grid;
    double at_corner = 0;
    sample(*value,
           {grid, point(face.x, face.y), grid.x(face.x) + step_x(across) * grid.dx() / 2,
            grid.y(face.y) + step_y(up) * grid.dy() / 2},
           &at_corner);
    blend.add(std::isfinite(at_corner) ? at_corner : face.ambient, kInfinity);
  }
}

}  // namespace

void check_probe(const Medium& medium, const Probe& probe) { locate(medium, probe); }

double probe_value(const Medium& medium, const FieldReader& field, const Probe& probe) {
  const auto [column, row] = locate(medium, probe);
  const auto read = [&, column = column, row = row](Index across, Index up) {
    return read_cell(medium, field, column.point + across * step_x(column.side),
                     row.point + up * step_y(row.side));
  };
  const std::optional<Cell> here = read(0, 0), beside = read(1, 0), above = read(0, 1);
  if (!here) return std::nan("");
  if (here->conductor) return here->u;
  const std::optional<Cell> diagonal = beside || above ? read(1, 1) : std::nullopt;

  Blend corner;
  add_corner(medium.mesh, *here, column.side, row.side, corner);
  if (beside) add_corner(medium.mesh, *beside, opposite(column.side), row.side, corner);
  if (above) add_corner(medium.mesh, *above, column.side, opposite(row.side), corner);
  if (diagonal) add_corner(medium.mesh, *diagonal, opposite(column.side), opposite(row.side), corner);
  return std::lerp(std::lerp(here->u, face_value(*here, beside, column.side), column.fraction),
                   std::lerp(face_value(*here, above, row.side), corner.mean(), column.fraction),
                   row.fraction);
}

}  // namespace gridsolve
