// A problem with its regions laid out: what each point is made of.
#pragma once

#include <vector>

#include "solvers/discrete/mesh.hpp"
#include "solvers/discrete/regions.hpp"
#include "solvers/discrete/sampling.hpp"

namespace gridsolve {

// One property over the whole grid, pieced together from the fields of the background and the regions.
class Layer {
 public:
  // A field, or the number that stands in where the property does not apply.
  struct Piece {
    const InputField* field = nullptr;
    double otherwise = 0;
  };

  Layer() = default;
  Layer(const Grid& grid, const RunMap& labels, const std::vector<Piece>& by_label, Allowed allowed);

  // Fills a dense array, refusing values that are not allowed.
  void paint(Rect area, double* out) const;
  bool zero() const;

 private:
  void paint_field(const InputField& field, Rect bounds, Rect area, double* out) const;

  const Grid* grid_ = nullptr;
  const RunMap* labels_ = nullptr;
  std::vector<const InputField*> fields_;  // by label; null where constant
  std::vector<double> constants_;
  Allowed allowed_ = Allowed::kFinite;
};

// Whether all points conduct and react alike, and none is held or cut out.
bool is_uniform(const Problem& problem);

class Medium {
 public:
  explicit Medium(Problem stated);
  Medium(const Medium&) = delete;
  Medium& operator=(const Medium&) = delete;

  const Cover& cover(Label label) const { return regions.covers[label]; }
  Role role(Index x, Index y) const { return cover(regions.labels.at(x, y)).role; }
  const Region& region(int number) const { return problem.regions[number - 1]; }
  // Turns a source or reaction into a whole cell's term of the scaled equations.
  double volume_factor() const { return mesh.cell_area / scale; }

  const Problem problem;
  const Mesh mesh;
  const RegionMap regions;
  const bool uniform;
  bool anisotropic = false, has_holes = false;
  bool has_inner_faces = false;  // some region is held, or has a condition on its surface
  Index domain_points = 0;       // neither held nor inactive

  // Conductivity is 0 at inactive points and infinite in held cells. Source and reaction are 0 at both.
  Layer conductivity_x, conductivity_y, reaction, source, start, exact;
  double scale = 1;  // a typical conductivity, by which the equations are divided

 private:
  void measure_regions();
  void make_layers();
  double typical_conductivity() const;

  std::vector<InputField> spread_sources_;  // by region number: total_source over the region's area
};

}  // namespace gridsolve
