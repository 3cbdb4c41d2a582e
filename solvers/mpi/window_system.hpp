#pragma once

#include "solvers/mpi/decomposition.hpp"
#include "solvers/system.hpp"

namespace gridsolve::mpi {

// The equations of one rank's window. Where the window is cut out of the grid, what a face would conduct
// leaks instead. That spoils the outermost points, and each stage spoils one more ring, until the halo is
// renewed.
class WindowSystem final : public System {
 public:
  WindowSystem(const System& grid, const Window& window) : grid_(grid), window_(window) {}

  Topology topology() const override { return window_.topology(); }
  std::optional<Interior> interior() const override { return grid_.interior(); }
  // Only owned points add to the sum.
  double assemble(Rect area, const Planes& planes) const override;

  // These speak for the whole grid.
  Index free_points() const override { return grid_.free_points(); }
  bool singular() const override { return grid_.singular(); }
  Survey pooled(Survey own) const override;

 private:
  double assemble_part(Rect part, Rect area, const Planes& planes) const;
  void seal(Rect area, const Coefficients<double*>& planes) const;

  const System& grid_;
  Window window_;
};

}  // namespace gridsolve::mpi
