// The faces where the domain ends: on an edge, against a held region, or on a hole's surface.
#pragma once

#include <limits>
#include <vector>

#include "solvers/discrete/medium.hpp"

namespace gridsolve {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// One side of a point of the domain. Inflow per unit length is flux + h (ambient - u at the face).
struct Face {
  Index x, y;
  Side side;
  const EdgeSegment* segment = nullptr;  // on an edge
  const Region* region = nullptr;        // otherwise
  double h = 0, ambient = 0, flux = 0;

  bool has_value() const { return h == kInfinity; }
  bool against_held() const { return region != nullptr && has_value(); }
  // A node lies on its edge, so a value there fixes it.
  bool fixes(const Mesh& mesh) const { return mesh.nodes && segment != nullptr && has_value(); }
};

// The faces of the points in `area`: edge by edge in the order of kSides, and then those of regions. An
// insulated hole has none. Refuses an edge that is left uncovered.
std::vector<Face> faces_of(const Medium& medium, Rect area);

// The nodes of `area` that an edge fixes, once each. At a corner, bottom and top win.
std::vector<Face> fixed_nodes(const Medium& medium, Rect area);

// Rectangles that do not overlap and hold every face between them.
std::vector<Rect> areas_with_faces(const Medium& medium);

}  // namespace gridsolve
