#pragma once

#include <vector>

#include "solvers/discrete/conductances.hpp"
#include "solvers/system.hpp"

namespace gridsolve {

// What flows into the points of a rectangle under a solved field, in the problem's own units.
class Flows {
 public:
  Flows(const Medium& medium, const FieldReader& field, Rect area, std::vector<Face> faces);

  const std::vector<Face>& faces() const { return faces_; }
  // Through each of faces().
  const std::vector<double>& inflows() const { return inflows_; }
  // From the neighbour on `side`; 0 if there is none.
  double from_neighbour(Index x, Index y, Side side) const;
  // Fills a dense array with the mean, over each point's two faces, of the flux to its neighbours towards
  // `high`.
  void mean_flux(Side high, double* out) const;
  // The sum over faces of flow times the drop that drives it. Each point counts its east and north faces.
  double dissipation() const;
  // The inflow that rounding the field could cause through the faces.
  double rounding() const { return rounding_; }

 private:
  void balance_fixed_nodes();

  const Medium& medium_;
  Rect area_;
  Conductances conductances_;
  Padded<> u_;
  std::vector<Face> faces_;
  std::vector<double> inflows_;
  double rounding_ = 0;
};

}  // namespace gridsolve
