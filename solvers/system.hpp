// The discrete problem: one five-point equation a grid point.
#pragma once

#include <omp.h>

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "solvers/topology.hpp"

namespace gridsolve {

// A free point satisfies
//   west (uW - u) + east (uE - u) + south (uS - u) + north (uN - u) + rhs - leak u = 0.
// The two sides of a face see the same conductance, bit for bit. It is 0 past a non-periodic edge and
// beside an inactive point: what acts on those faces is in leak and rhs.
// A fixed or inactive point has inverse_diagonal = leak = rhs = 0 and keeps its starting value, which is
// finite. A fixed point stays coupled to its free neighbours.
template <class V>
struct Coefficients {
  V west, east, south, north, leak, rhs;
  V inverse_diagonal;  // 1 / ((west + east) + (south + north) + leak)
};

// What all points off the rim share in a uniform problem.
struct Interior {
  Coefficients<double> coefficients;
  bool rhs_varies;  // coefficients.rhs then means nothing
};

// Dense row-major arrays over one rectangle. Null ones are not wanted.
struct Planes {
  Coefficients<double*> coefficients = {};
  double* start = nullptr;  // the initial guess, and the values of fixed points

  std::array<double**, 8> each() {
    Coefficients<double*>& c = coefficients;
    return {&c.west, &c.east, &c.south, &c.north, &c.leak, &c.rhs, &c.inverse_diagonal, &start};
  }
};

// What loading a system finds out about the size of its data.
struct Survey {
  double points, rhs_squares, largest_start;
};

// Equations are scaled so that a typical conductance is 1: exactly 1 on a uniform isotropic problem.
class System {
 public:
  virtual ~System() = default;

  virtual Topology topology() const = 0;
  // Present when every point off the rim is free and has the same conductances and leak.
  virtual std::optional<Interior> interior() const = 0;
  // Fills the planes that are wanted, from any number of threads at once. Returns the sum of b^2 over the
  // free points of `area`, where b is rhs plus what fixed neighbours contribute. It may be 0 if neither rhs
  // nor start is wanted.
  virtual double assemble(Rect area, const Planes& planes) const = 0;

  // The whole grid in pieces that are quick to assemble.
  virtual std::vector<Rect> chunks() const;

  virtual Index free_points() const = 0;
  // Whether some connected part has nothing to anchor it. Its rhs then sums to zero.
  virtual bool singular() const = 0;

  // Under MPI a back end is given one rank's window on the grid, and this joins the surveys of all ranks.
  virtual Survey pooled(Survey own) const { return own; }
};

inline constexpr Index kChunkPoints = 1 << 15;

// Cuts `area` into pieces that fit in cache, in row order. The cut depends on nothing but the area, so sums
// over the pieces do not depend on the number of threads.
std::vector<Rect> chunks_of(Rect area);

// The bottom row, the top row, the left column and the right column.
std::array<Rect, 4> sides_of(Extent grid);

// Assembles a single row or column, on all threads.
void assemble_line(const System& system, Rect line, const Planes& planes);

// Calls work(i) for i in [0, count) on the OpenMP threads. Rethrows the exception of the lowest i.
void parallel_for(Index count, const std::function<void(Index)>& work);

// Calls take(make(i)) for i in [0, count), in order. Only make() runs in parallel, and few results wait at
// once.
template <class Make, class Take>
void parallel_in_order(Index count, Make make, Take take) {
  const Index batch = 16 * Index{omp_get_max_threads()};
  for (Index first = 0; first < count; first += batch) {
    std::vector<decltype(make(first))> made(lesser(batch, count - first));
    parallel_for(std::ssize(made), [&](Index i) { made[i] = make(first + i); });
    for (auto& result : made) take(result);
  }
}

// Copies a rectangle of the current iterate to a dense row-major array, from any number of threads at once.
using FieldReader = std::function<void(Rect, double*)>;
using FieldWriter = std::function<void(Rect, const double*)>;

}  // namespace gridsolve
