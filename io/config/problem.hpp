// The sections of a config that state the problem.
#pragma once

#include "io/config/node.hpp"
#include "io/expression/expression.hpp"
#include "solvers/problem.hpp"

namespace gridsolve {

Parameters read_parameters(const Node& root);

// Opens the input files, but samples nothing.
Problem read_problem(const Node& root, const Parameters& parameters);

// The `grid` section, with nothing left to a default.
void write_grid(Node& root, const Grid& grid);

}  // namespace gridsolve
