#include "solvers/discrete/faces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "solvers/padded.hpp"
#include "solvers/system.hpp"

namespace gridsolve {
namespace {

// Calls set(field, what it allows, the member of Face that takes it) for each field of a condition.
template <class Set>
void for_each_field(const Condition& condition, Set set) {
  if (condition.value) set(*condition.value, Allowed::kFinite, &Face::ambient);
  if (condition.flux) set(*condition.flux, Allowed::kFinite, &Face::flux);
  if (condition.convection) {
    set(condition.convection->h, Allowed::kNonNegative, &Face::h);
    set(condition.convection->ambient, Allowed::kFinite, &Face::ambient);
  }
}

// Gives a segment those of the faces that it selects and that no earlier one took.
void apply_segment(const EdgeSegment& segment, const Places& places, std::span<Face> faces) {
  Scratch values(places.area.count());
  const auto checked = [&](const InputField& field, Allowed allowed, const Face& face) {
    check(field, allowed, places, values.data(), point(face.x, face.y));
    return values[places.area.offset(face.x, face.y)];
  };
  if (segment.where) sample(*segment.where, places, values.data());
  bool taken = false;
  for (Face& face : faces) {
    if (face.segment != nullptr || (segment.where && checked(*segment.where, Allowed::kFinite, face) == 0))
      continue;
    face.segment = &segment;
    if (segment.condition.value) face.h = kInfinity;
    taken = true;
  }
  if (!taken) return;
  for_each_field(segment.condition, [&](const InputField& field, Allowed allowed, double Face::*member) {
    sample(field, places, values.data());
    for (Face& face : faces) {
      if (face.segment == &segment) face.*member = checked(field, allowed, face);
    }
  });
}

void add_edge_faces(const Medium& medium, Rect area, Side side, std::vector<Face>& all) {
  const Mesh& mesh = medium.mesh;
  Places places{mesh.grid, intersect(area, mesh.edge(side))};
  if (mesh.periodic(side) || places.area.empty()) return;
  (faces_x(side) ? places.x : places.y) = mesh.edge_coordinate(side);
  const std::size_t first = all.size();
  medium.regions.labels.for_each(places.area, [&](const Run& run) {
    if (medium.cover(run.label).role != Role::kDomain) return;
    for (Index x = run.x0; x < run.x1; ++x) all.push_back({x, run.y, side});
  });
  const std::span faces = std::span(all).subspan(first);
  const std::vector<EdgeSegment>& segments = medium.problem.edges[side];
  for (const EdgeSegment& segment : segments) apply_segment(segment, places, faces);

  const auto bare = std::ranges::find(faces, nullptr, &Face::segment);
  if (bare == faces.end()) return;
  refuse(segments.empty() ? "boundary" : segments[0].origin,
         fmt::format("no condition covers the {} edge at {} = {:g}. End its list with a segment that has no "
                     "`where`, such as {{flux: 0}}",
                     kSideNames[side], faces_x(side) ? 'y' : 'x',
                     faces_x(side) ? mesh.grid.y(bare->y) : mesh.grid.x(bare->x)));
}

// A held value is that of the held point. A surface condition is taken at the face.
Face region_face(const Mesh& mesh, Index x, Index y, Side side, const Region& region) {
  const Index beyond_x = mesh.topology.x.wrap(x + step_x(side)),
              beyond_y = mesh.topology.y.wrap(y + step_y(side));
  Face face{x, y, side, nullptr, &region};
  Places place{mesh.grid, point(beyond_x, beyond_y)};
  if (!region.inactive) {
    face.h = kInfinity;
  } else if (faces_x(side)) {
    place.x = mesh.grid.x(beyond_x) - step_x(side) * mesh.grid.dx() / 2;
  } else {
    place.y = mesh.grid.y(beyond_y) - step_y(side) * mesh.grid.dy() / 2;
  }
  for_each_field(region.condition, [&](const InputField& field, Allowed allowed, double Face::*member) {
    face.*member = value_at(field, allowed, place);
  });
  return face;
}

void add_region_faces(const Medium& medium, Rect area, std::vector<Face>& faces) {
  // The number of the region that acts on a point's neighbours, or 0.
  std::vector<Label> acting;
  for (const Cover& cover : medium.regions.covers) {
    const Condition* condition = cover.role == Role::kDomain ? nullptr : &medium.region(cover.last).condition;
    acting.push_back(condition && (condition->value || condition->flux || condition->convection) ? cover.last
                                                                                                 : 0);
  }
  const RunMap& labels = medium.regions.labels;
  const Padded<Label> numbers(medium.mesh.topology, area, 0, [&](Rect piece, Label* out) {
    labels.for_each(piece, [&](const Run& run) { out = std::fill_n(out, run.count(), acting[run.label]); });
  });
  labels.for_each(area, [&](const Run& run) {
    if (medium.cover(run.label).role != Role::kDomain) return;
    const Label *below = numbers.from(run.x0, run.y - 1), *above = numbers.from(run.x0, run.y + 1);
    for (Index i = 0, n = run.count(); i < n; ++i) {
      if ((below[i] | above[i]) == 0 && i != 0 && i != n - 1) continue;
      for (const Side side : kSides) {
        const Label number = numbers(run.x0 + i + step_x(side), run.y + step_y(side));
        if (number != 0)
          faces.push_back(region_face(medium.mesh, run.x0 + i, run.y, side, medium.region(number)));
      }
    }
  });
}

}  // namespace

std::vector<Face> faces_of(const Medium& medium, Rect area) {
  std::vector<Face> faces;
  for (const Side side : kSides) add_edge_faces(medium, area, side, faces);
  if (medium.has_inner_faces) add_region_faces(medium, area, faces);
  return faces;
}

std::vector<Face> fixed_nodes(const Medium& medium, Rect area) {
  std::vector<Face> faces;
  if (!medium.mesh.nodes) return faces;
  for (const Side side : {kBottom, kTop, kLeft, kRight}) add_edge_faces(medium, area, side, faces);
  std::erase_if(faces, [](const Face& face) { return !face.has_value(); });
  const auto place = [](const Face& face) { return std::pair(face.y, face.x); };
  std::ranges::stable_sort(faces, {}, place);
  const auto same_place = [&](const Face& a, const Face& b) { return place(a) == place(b); };
  faces.erase(std::unique(faces.begin(), faces.end(), same_place), faces.end());
  return faces;
}

std::vector<Rect> areas_with_faces(const Medium& medium) {
  const auto [nx, ny] = medium.mesh.grid.size;
  if (medium.has_inner_faces || nx < 3 || ny < 3) return chunks_of(medium.mesh.all());
  std::vector<Rect> areas;
  for (const Rect strip :
       {Rect{0, 0, nx, 1}, {0, 1, 1, ny - 1}, {nx - 1, 1, nx, ny - 1}, {0, ny - 1, nx, ny}}) {
    std::ranges::copy(chunks_of(strip), std::back_inserter(areas));
  }
  return areas;
}

}  // namespace gridsolve
