// The continuous problem, -div(k grad u) + c u = f, as the user states it.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "layouts/geometry.hpp"

namespace gridsolve {

enum class Centering { kCell, kNode };

// The points of /u. Point (i, j) lies at (x(i), y(j)).
struct Grid {
  Extent size;
  double width = 1, height = 1;
  std::array<double, 2> origin{0, 0};
  Centering centering = Centering::kCell;
  bool periodic_x = false, periodic_y = false;

  Index intervals(Index points, bool periodic) const {
    return centering == Centering::kNode && !periodic ? points - 1 : points;
  }
  double dx() const { return width / intervals(size.nx, periodic_x); }
  double dy() const { return height / intervals(size.ny, periodic_y); }
  double inset() const { return centering == Centering::kCell ? 0.5 : 0; }
  double x(Index i) const { return origin[0] + (i + inset()) * width / intervals(size.nx, periodic_x); }
  double y(Index j) const { return origin[1] + (j + inset()) * height / intervals(size.ny, periodic_y); }
};

// A lattice of places to sample: the grid points of `area`. On an edge, x or y is pinned to the edge's
// coordinate; an array then gives its outermost points.
struct Places {
  const Grid& grid;
  Rect area;
  std::optional<double> x = {}, y = {};
};

// A number, an expression or an array. It is sampled a piece at a time, so nobody holds it whole.
struct InputField {
  // Fills a dense row-major array. Safe to call from many threads at once.
  using Sampler = std::function<void(const Places&, double* out)>;

  double constant = 0;  // the value, unless there is a sampler
  Sampler sampler = {};
  std::string origin = {};  // starts every message about it: "wall.yaml:7: equation.source"
  std::string note = {};    // what the summary should say of a region that it selects

  bool varies() const { return sampler != nullptr; }
};

struct Convection {
  InputField h, ambient;
};

// What acts on a face: one of these, or none for an insulated one.
struct Condition {
  std::optional<InputField> value = {}, flux = {};
  std::optional<Convection> convection = {};
};

struct EdgeSegment {
  std::string name = {};  // empty: no flux of its own
  std::optional<InputField> where = {};
  Condition condition = {};
  std::string origin = {};
};

enum Side { kLeft, kRight, kBottom, kTop };
inline constexpr std::array<const char*, 4> kSideNames{"left", "right", "bottom", "top"};

struct Conductivity {
  InputField x{1};
  std::optional<InputField> y = {};  // none: isotropic
};

struct Region {
  std::string name = {};
  InputField where = {};
  std::optional<Conductivity> conductivity = {};
  std::optional<InputField> reaction = {}, source = {};
  std::optional<double> total_source = {};
  bool inactive = false;
  Condition condition = {};  // `value` holds the region; the others act on an inactive one's surface
  std::string origin = {};
};

struct Probe {
  std::string name;
  double x, y;
  std::string origin = {};
};

struct Problem {
  Grid grid;
  Conductivity conductivity;
  InputField reaction, source, initial;
  std::array<std::vector<EdgeSegment>, 4> edges;  // by Side; empty where periodic
  std::vector<Region> regions;
  std::optional<InputField> exact;
  std::vector<Probe> probes;
};

}  // namespace gridsolve
