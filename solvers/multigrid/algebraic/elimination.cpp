#include "solvers/multigrid/algebraic/elimination.hpp"

#include <array>

namespace gridsolve::algebraic {

// South, west, east and north. Past an edge that is not periodic, it wraps to a link of conductance 0.
inline std::array<RedElimination::Neighbour, 4> RedElimination::neighbours(Index x, Index y) const {
  const auto [nx, ny] = topology_.extent();
  const Index left = (x == 0 ? nx : x) - 1, right = x + 1 == nx ? 0 : x + 1;
  const Index below = (y == 0 ? ny : y) - 1, above = y + 1 == ny ? 0 : y + 1;
  return {{{x, below, north_[offset(x, below)]},
           {left, y, east_[offset(left, y)]},
           {right, y, east_[offset(x, y)]},
           {x, above, north_[offset(x, y)]}}};
}

template <class Visit>
void RedElimination::for_red(Index first, Index last, Visit visit) const {
  const Index width = topology_.x.size - (topology_.x.has_seam() ? 1 : 0);
  for (Index y = first; y < last && !topology_.y.on_seam(y); ++y) {
    for (Index x = y & 1; x < width; x += 2) visit(x, y);
  }
}

template <class Visit>
void RedElimination::for_kept(Index first, Index last, Visit visit) const {
  const Index nx = topology_.x.size;
  for (Index y = first; y < last; ++y) {
    const Index step = topology_.y.on_seam(y) ? 1 : 2;
    for (Index x = step == 1 ? 0 : ~y & 1; x < nx; x += step) visit(x, y);
    if (step == 2 && topology_.x.has_seam() && y % 2 == 0) visit(nx - 1, y);
  }
}

RedElimination::RedElimination(multigrid::Network network, Graph& reduced)
    : topology_(network.topology),
      east_(topology_.extent().count()),
      north_(east_.size()),
      red_inverse_(east_.size()) {
  const Extent grid = topology_.extent();
  for_ranges(grid.ny, grid.nx, [&](Index first, Index last) {
    for (Index p = first * grid.nx; p < last * grid.nx; ++p) {
      // On a ring of one, a link leads back to its own point.
      east_[p] = grid.nx > 1 ? static_cast<float>(network.east[p]) : 0;
      north_[p] = grid.ny > 1 ? static_cast<float>(network.north[p]) : 0;
    }
  });
  network.east = {};
  network.north = {};
  for_ranges(grid.ny, grid.nx, [&](Index first, Index last) {
    for_red(first, last, [&](Index x, Index y) {
      double diagonal = network.leak[offset(x, y)];
      for (const Neighbour& to : neighbours(x, y)) diagonal += to.conductance;
      red_inverse_[offset(x, y)] = diagonal > 0 ? 1 / diagonal : 0;
    });
  });
  reduced = schur_complement(network.leak);
}

// A red point turns into links between its neighbours, as a star of resistors turns into a mesh.
Graph RedElimination::schur_complement(const Buffer<double>& leak) const {
  Buffer<double> kept_leak(kept_count());
  SparseRows links = build_rows(kept_count(), 9, [&](Point first, Point last, RowWriter& writer) {
    RowSum sum(kept_count());
    const Index top = topology_.y.size - 1;
    for_kept(lesser(first / kept_per_row(), top), lesser(last / kept_per_row(), top) + 1,
             [&](Index x, Index y) {
               const Point i = number(x, y);
               if (i < first || i >= last) return;
               sum.start(i);
               double row_leak = leak[offset(x, y)];
               for (const Neighbour& to : neighbours(x, y)) {
                 if (to.conductance == 0) continue;
                 const double inverse = red_inverse_[offset(to.x, to.y)];
                 if (inverse == 0) {
                   sum.add(number(to.x, to.y), to.conductance);
                   continue;
                 }
                 row_leak += to.conductance * leak[offset(to.x, to.y)] * inverse;
                 for (const Neighbour& onward : neighbours(to.x, to.y)) {
                   sum.add(number(onward.x, onward.y), to.conductance * onward.conductance * inverse);
                 }
               }
               writer.write_links(i, sum);
               kept_leak[i] = row_leak;
             });
  });
  return {std::move(links), std::move(kept_leak)};
}

template <class V>
void RedElimination::reduce(const V* values, double* kept_rhs) const {
  for_ranges(topology_.y.size, topology_.x.size, [=, this](Index first, Index last) {
    for_kept(first, last, [=, this](Index x, Index y) {
      double sum = values[offset(x, y)];
      for (const Neighbour& to : neighbours(x, y)) {
        sum += to.conductance * red_inverse_[offset(to.x, to.y)] * values[offset(to.x, to.y)];
      }
      kept_rhs[number(x, y)] = sum;
    });
  });
}

template <class V>
void RedElimination::substitute(const double* kept_solution, V* values) const {
  for_ranges(topology_.y.size, topology_.x.size, [=, this](Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      for_kept(row, row + 1,
               [=, this](Index x, Index y) { values[offset(x, y)] = kept_solution[number(x, y)]; });
      for_red(row, row + 1, [=, this](Index x, Index y) {
        double sum = values[offset(x, y)];
        for (const Neighbour& to : neighbours(x, y))
          sum += to.conductance * kept_solution[number(to.x, to.y)];
        values[offset(x, y)] = sum * red_inverse_[offset(x, y)];
      });
    }
  });
}

template void RedElimination::reduce(const float*, double*) const;
template void RedElimination::reduce(const double*, double*) const;
template void RedElimination::substitute(const double*, float*) const;
template void RedElimination::substitute(const double*, double*) const;

}  // namespace gridsolve::algebraic
