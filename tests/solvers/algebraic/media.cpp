#include "tests/solvers/algebraic/media.hpp"

#include <algorithm>
#include <random>

namespace gridsolve::algebraic {
namespace {

InputField field_of(const Picture& picture, double conducting, double other) {
  return {.sampler = [=](const Places& places, double* out) {
    const Rect area = places.area;
    for (Index y = area.y0; y < area.y1; ++y) {
      for (Index x = area.x0; x < area.x1; ++x) {
        out[area.offset(x, y)] = picture.cells[whole(picture.size).offset(x, y)] != 0 ? conducting : other;
      }
    }
  }};
}

Problem held_across(Extent size) {
  Problem problem;
  problem.grid = {.size = size, .height = static_cast<double>(size.ny) / size.nx};
  problem.edges[kLeft] = {{.condition = {.value = InputField{1}}}};
  problem.edges[kRight] = {{.condition = {.value = InputField{0}}}};
  problem.edges[kBottom] = problem.edges[kTop] = {EdgeSegment{}};
  return problem;
}

}  // namespace

Picture random_picture(Extent size, double share, int blurs) {
  std::mt19937_64 random(size.count());
  std::vector<double> noise(size.count()), spare(size.count());
  for (double& value : noise) value = std::uniform_real_distribution<double>()(random);
  for (int blur = 0; blur < blurs; ++blur, noise.swap(spare)) {
    const auto at = [&](Index p) { return noise[p % size.count()]; };
    for (Index p = 0; p < size.count(); ++p)
      spare[p] = at(p) + at(p + 1) + at(p + size.nx) + at(p + size.nx + 1);
  }
  spare = noise;
  const auto cut = spare.begin() + static_cast<Index>(share * size.count());
  std::ranges::nth_element(spare, cut);
  for (double& value : noise) value = value < *cut ? 1 : 0;
  return {size, noise};
}

// A depth-first walk over the cells of odd x and y.
Maze random_maze(Extent size) {
  std::mt19937_64 random(size.count());
  Maze maze{{size, std::vector<double>(size.count())}, 0};
  std::vector<double>& cells = maze.picture.cells;
  const Index entrance = size.nx + 1, exit = size.count() - size.nx - 2;
  std::vector<Index> path{entrance};
  cells[entrance - 1] = cells[entrance] = 1;
  while (!path.empty()) {
    const Index here = path.back();
    if (here == exit) maze.path_cells = 2 * std::ssize(path) + 1;
    std::vector<Index> steps;
    for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
      const Index step = dy * size.nx + dx;
      const bool inside = whole(size).contains(here % size.nx + 2 * dx, here / size.nx + 2 * dy);
      if (inside && cells[here + 2 * step] == 0) steps.push_back(step);
    }
    if (steps.empty()) {
      path.pop_back();
      continue;
    }
    const Index step = steps[random() % steps.size()];
    cells[here + step] = cells[here + 2 * step] = 1;
    path.push_back(here + 2 * step);
  }
  cells[exit + 1] = 1;
  return maze;
}

Problem two_phase_problem(const Picture& picture, double contrast) {
  Problem problem = held_across(picture.size);
  problem.conductivity.x = field_of(picture, 1, 1 / contrast);
  return problem;
}

Problem cut_out_problem(const Picture& picture) {
  Problem problem = held_across(picture.size);
  problem.regions.push_back({.where = field_of(picture, 0, 1), .inactive = true});
  return problem;
}

}  // namespace gridsolve::algebraic
