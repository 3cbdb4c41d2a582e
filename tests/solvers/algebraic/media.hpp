// Seeded pictures of porous media, and the problem of conduction across one.
#pragma once

#include <vector>

#include "solvers/problem.hpp"

namespace gridsolve::algebraic {

// 1 in the conducting phase and 0 in the other, row by row.
struct Picture {
  Extent size;
  std::vector<double> cells;
};

// White noise, blurred `blurs` times over 2 x 2 cells and cut so that `share` of the cells conduct.
Picture random_picture(Extent size, double share, int blurs = 0);

// Corridors one cell wide with no loops, open at one cell of the left edge and one of the right. The size
// must be odd.
struct Maze {
  Picture picture;
  Index path_cells;  // on the way through
};
Maze random_maze(Extent size);

// Held at 1 on the left and 0 on the right. The other phase conducts `contrast` times less.
Problem two_phase_problem(const Picture& picture, double contrast);
// The same with the other phase cut out.
Problem cut_out_problem(const Picture& picture);

}  // namespace gridsolve::algebraic
