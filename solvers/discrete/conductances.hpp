#pragma once

#include <optional>

#include "solvers/discrete/faces.hpp"
#include "solvers/padded.hpp"

namespace gridsolve {

// The harmonic mean of two conductivities, given as resistivities, times a face's length over its distance.
// Two held cells have no resistance between them, and no equation either.
inline double series_conductance(double shape, double near, double far) {
  const double resistance = near + far;
  return (2 * shape) / (resistance == 0 ? kInfinity : resistance);
}

// The scaled conductances of the faces of the points in a rectangle.
class Conductances {
 public:
  Conductances(const Medium& medium, Rect area);

  // The medium's scale over the conductivity across `side`, in the rectangle or the ring around it.
  double resistivity(Index x, Index y, Side side) const;
  // To the neighbour on `side`.
  double between(Index x, Index y, Side side) const;
  // To the face's ambient value. Not for a face that fixes its node.
  double through(const Face& face) const;

  // Whole rows of between(): to the west of each point and then to the east of the last; to the north of
  // each. The row below the rectangle has north conductances too.
  void west_row(Index y, double* out) const;
  void north_row(Index y, double* out) const;

 private:
  const Medium& medium_;
  Rect area_;
  std::optional<Padded<>> along_x_, along_y_;  // none in a uniform medium; the second only if anisotropic
};

}  // namespace gridsolve
