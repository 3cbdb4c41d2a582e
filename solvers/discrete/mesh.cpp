#include "solvers/discrete/mesh.hpp"

#include <fmt/core.h>

namespace gridsolve {

Mesh::Mesh(const Grid& points)
    : grid(points),
      topology{{grid.size.nx, grid.periodic_x && grid.size.nx > 1},
               {grid.size.ny, grid.periodic_y && grid.size.ny > 1}},
      nodes(grid.centering == Centering::kNode),
      cell_area(grid.dx() * grid.dy()),
      aspect(grid.dy() / grid.dx()) {
  if (std::abs(aspect - 1) < 1e-14) aspect = 1;
}

Rect Mesh::edge(Side side) const {
  const auto [nx, ny] = grid.size;
  return {side == kRight ? nx - 1 : 0, side == kTop ? ny - 1 : 0, side == kLeft ? 1 : nx,
          side == kBottom ? 1 : ny};
}

double Mesh::edge_coordinate(Side side) const {
  if (faces_x(side)) return grid.origin[0] + (side == kRight ? grid.width : 0);
  return grid.origin[1] + (side == kTop ? grid.height : 0);
}

double Mesh::share(const Run& run) const {
  const double ends = run.count() == 1 ? share_x(run.x0) + 1 : share_x(run.x0) + share_x(run.x1 - 1);
  return (run.count() - 2 + ends) * share_y(run.y);
}

void Mesh::weigh(Rect area, double factor, double* values) const {
  const Index n = area.width();
  for (Index y = area.y0; y < area.y1; ++y, values += n) {
    const double row_factor = factor * share_y(y);
    for (Index i = 0; i < n; ++i) values[i] *= row_factor;
    values[0] *= share_x(area.x0);
    if (n > 1) values[n - 1] *= share_x(area.x1 - 1);
  }
}

std::string Mesh::describe(Rect area) const {
  const auto span = [](double from, double to) {
    return from == to ? fmt::format("{:g}", from) : fmt::format("{:g} to {:g}", from, to);
  };
  return fmt::format("x = {}, y = {}", span(grid.x(area.x0), grid.x(area.x1 - 1)),
                     span(grid.y(area.y0), grid.y(area.y1 - 1)));
}

}  // namespace gridsolve
