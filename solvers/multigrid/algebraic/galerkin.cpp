#include "solvers/multigrid/algebraic/coarsening.hpp"

namespace gridsolve::algebraic {

SparseRows restriction_for(const Interpolation& interpolation) {
  const SparseRows& weights = interpolation.weights;
  const Schedule schedule(weights, interpolation.coarse_points, Schedule::Own::kNothing);
  Buffer<SparseRows::Bounds> bounds(interpolation.coarse_points);
  schedule.forwards([&](Point first, Point last) {
    for (Point i = first; i < last; ++i) {
      for (const Entry weight : weights.walk(i)) ++bounds[weight.column].end;
    }
  });
  std::uint32_t count = 0;
  for (Point row = 0; row < interpolation.coarse_points; ++row) {
    const std::uint32_t length = bounds[row].end;
    bounds[row] = {count, count};
    count += length;
  }
  Buffer<Entry> entries(count);
  schedule.forwards([&](Point first, Point last) {
    for (Point i = first; i < last; ++i) {
      for (const Entry weight : weights.walk(i)) entries[bounds[weight.column].end++] = {i, weight.value};
    }
  });
  return {std::move(bounds), std::move(entries)};
}

Graph galerkin_product(const SparseRows& restriction, const Graph& fine, const SparseRows& weights) {
  Buffer<double> leak(restriction.size());
  SparseRows links = build_rows(restriction.size(), 24, [&](Point first, Point last, RowWriter& writer) {
    RowSum restricted(fine.size()), product(restriction.size());
    for (Point row = first; row < last; ++row) {
      // This row of -R A.
      double row_leak = 0;
      restricted.start(restriction[row].front().column);
      for (const auto& [i, weight] : restriction.walk(row)) {
        double diagonal = fine.leak[i];
        for (const auto& [j, conductance] : fine.links.walk(i)) {
          restricted.add(j, double{weight} * conductance);
          diagonal += conductance;
        }
        restricted.add(i, -weight * diagonal);
        row_leak += weight * fine.leak[i];
      }
      // The leak is R A P 1. Taken as R A 1 - R A (1 - P 1), it is exactly 0 in a part with no anchor.
      product.start(row);
      restricted.drain([&](Point j, double term) {
        float shortfall = 1;
        for (const auto& [column, weight] : weights.walk(j)) {
          product.add(column, term * weight);
          shortfall -= weight;
        }
        row_leak += term * shortfall;
      });
      writer.write_links(row, product);
      leak[row] = row_leak;
    }
  });
  return {std::move(links), std::move(leak)};
}

}  // namespace gridsolve::algebraic
