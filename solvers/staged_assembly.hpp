#pragma once

#include <algorithm>

#include "solvers/scratch.hpp"
#include "solvers/system.hpp"

namespace gridsolve {

// As system.assemble(), for planes that are not dense arrays over `area`. Each is assembled in one that is,
// and place(dense, plane) copies it over.
template <class Place>
double assemble_staged(const System& system, Rect area, Planes wanted, Place place) {
  Planes dense;
  const auto to = wanted.each(), from = dense.each();
  Scratch values(std::ranges::count_if(to, [](double** plane) { return *plane != nullptr; }) * area.count());
  for (std::size_t i = 0, used = 0; i < to.size(); ++i) {
    if (*to[i] != nullptr) *from[i] = values.data() + area.count() * used++;
  }
  const double rhs_squares = system.assemble(area, dense);
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (*to[i] != nullptr) place(*from[i], *to[i]);
  }
  return rhs_squares;
}

}  // namespace gridsolve
