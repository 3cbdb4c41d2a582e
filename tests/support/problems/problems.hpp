// Problems that are hard on a solver or on its stopping rule, at any size.
#pragma once

#include <string>
#include <vector>

#include "solvers/problem.hpp"

namespace gridsolve {

struct NamedProblem {
  std::string name;
  Problem problem;
};

// One material, with every kind of edge.
std::vector<NamedProblem> uniform_problems(Extent size, Centering centering = Centering::kCell);

// Jumps, holes, walls, and data on awkward scales.
std::vector<NamedProblem> hard_problems(Extent size, Centering centering = Centering::kCell);

// From either list.
Problem problem_named(const std::string& name, Extent size, Centering centering = Centering::kCell);

}  // namespace gridsolve
