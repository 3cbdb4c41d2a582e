#pragma once

#include "solvers/multigrid/algebraic/schedule.hpp"

namespace gridsolve::algebraic {

// Gauss-Seidel in a schedule's order. Each link is stored once, with the later of its two points.
class Smoother {
 public:
  Smoother(const Graph& graph, Schedule schedule);

  Point size() const { return earlier_.size(); }
  // A point with neither links nor leak has none, and gets 0.
  bool has_equation(Point i) const { return inverse_diagonal_[i] != 0; }

  // One sweep from zero. What is left of a point's equation is then the pull of its later neighbours.
  void forwards(const double* rhs, double* x, double* residual) const;
  // One sweep in the opposite order. The pull of later neighbours gathers in `rhs`.
  void backwards(double* rhs, double* x) const;

 private:
  template <int kDirection>
  void relax(Point i, const double* rhs, double* x, double* pull) const;

  Schedule schedule_;
  SparseRows earlier_;
  Buffer<double> inverse_diagonal_;
};

}  // namespace gridsolve::algebraic
