#include "solvers/mpi/ownership.hpp"

#include <utility>

namespace gridsolve::mpi {
namespace {

std::vector<Interval> merged(std::vector<Interval> rows) {
  while (true) {
    std::vector<Interval*> owners;
    for (Interval& each : rows) {
      if (each.size() > 0) owners.push_back(&each);
    }
    const auto roomy = [](const Interval* each) { return each->size() >= kFewestMultigridRows; };
    if (owners.size() == 1 || std::ranges::all_of(owners, roomy)) return rows;
    // In pairs, with a last three where the number is odd.
    for (std::size_t i = 1; i < owners.size(); ++i) {
      if (i % 2 == 0 && i + 1 < owners.size()) continue;
      owners[i % 2 == 1 ? i - 1 : i - 2]->end = std::exchange(*owners[i], {}).end;
    }
  }
}

}  // namespace

std::map<Index, Ownership> ownership_of_levels(const Decomposition& finest) {
  std::vector<Interval> rows(finest.size());
  for (int rank = 0; rank < finest.size(); ++rank)
    rows[rank] = {finest.owned(rank).y0, finest.owned(rank).y1};
  std::map<Index, Ownership> levels;
  for (Index height = finest.topology().y.size; !levels.contains(height); height = ceil_div(height, 2)) {
    levels[height] = {rows, merged(rows)};
    rows = levels[height].owned;
    for (Interval& each : rows) each = {ceil_div(each.begin, 2), ceil_div(each.end, 2)};
  }
  return levels;
}

}  // namespace gridsolve::mpi
