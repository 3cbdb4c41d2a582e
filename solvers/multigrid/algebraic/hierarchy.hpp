#pragma once

#include <vector>

#include "solvers/multigrid/algebraic/floating_parts.hpp"

namespace gridsolve::algebraic {

// Algebraic multigrid for the equations of a graph, on the host. Its results do not
// depend on the number of threads.
class Hierarchy {
 public:
  explicit Hierarchy(Graph graph);
  ~Hierarchy();

  // One V(1,1) cycle from zero: a symmetric positive map. It overwrites `rhs`.
  void cycle(double* rhs, double* correction);

  Index depth() const;
  // The points that a cycle relaxes.
  Index updates() const;

 private:
  struct Level;

  FloatingParts find_floating_parts() const;
  void cycle_from(std::size_t depth, double* rhs, double* x);

  std::vector<Level> levels_;
  FloatingParts floating_;
};

}  // namespace gridsolve::algebraic
