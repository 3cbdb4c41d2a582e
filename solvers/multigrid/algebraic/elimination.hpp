#pragma once

#include <array>

#include "solvers/multigrid/algebraic/sparse.hpp"
#include "solvers/multigrid/coarse_solver.hpp"

namespace gridsolve::algebraic {

// No two red points of a five-point grid are neighbours, so they can be eliminated exactly. That gives the
// first coarse level, on the other half of the points, with no search and no loss.
class RedElimination {
 public:
  // Leaves the equations of the kept points, the Schur complement, in `reduced`.
  RedElimination(multigrid::Network network, Graph& reduced);

  // The right-hand side of the kept points, from that of the whole grid.
  template <class V>
  void reduce(const V* values, double* kept_rhs) const;
  // Replaces the whole grid's right-hand side by the solution that goes with that of the kept points.
  template <class V>
  void substitute(const double* kept_solution, V* values) const;

 private:
  struct Neighbour {
    Index x, y;
    double conductance;
  };

  Index offset(Index x, Index y) const { return y * topology_.x.size + x; }
  std::array<Neighbour, 4> neighbours(Index x, Index y) const;
  // Kept points are numbered row by row, two columns to a number. A seam is kept whole: its column gets the
  // last number of each row, and its row takes the numbers of two. A few numbers belong to no point.
  Index kept_per_row() const { return (topology_.x.size + 1) / 2; }
  Point kept_count() const { return (topology_.y.size + (topology_.y.has_seam() ? 1 : 0)) * kept_per_row(); }
  Point number(Index x, Index y) const { return y * kept_per_row() + (topology_.y.on_seam(y) ? x : x >> 1); }

  // Each calls visit(x, y) for its points in rows [first, last).
  template <class Visit>
  void for_red(Index first, Index last, Visit visit) const;
  template <class Visit>
  void for_kept(Index first, Index last, Visit visit) const;
  Graph schur_complement(const Buffer<double>& leak) const;

  Topology topology_;
  Buffer<float> east_, north_;
  Buffer<double> red_inverse_;  // of the diagonal; 0 at kept points
};

}  // namespace gridsolve::algebraic
