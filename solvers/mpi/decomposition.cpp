#include "solvers/mpi/decomposition.hpp"

#include "layouts/layout.hpp"

namespace gridsolve::mpi {
namespace {

// Long shares start on a cache line.
Interval share(Index points, Index index, Index parts, Index line) {
  const Index unit = points / parts >= 16 * line ? line : 1;
  const auto cut = [&](Index i) { return i == parts ? points : points * i / parts / unit * unit; };
  return {cut(index), cut(index + 1)};
}

Interval within(Axis axis, Interval owned, Index depth) {
  if (owned.size() == axis.size) return owned;
  return {owned.begin + (axis.has(owned.begin - 1) ? depth : 0),
          owned.end - (axis.has(owned.end) ? depth : 0)};
}

Interval columns(Rect area) { return {area.x0, area.x1}; }
Interval rows(Rect area) { return {area.y0, area.y1}; }
Rect product(Interval x, Interval y) { return {x.begin, y.begin, x.end, y.end}; }

}  // namespace

std::vector<Interval> around(Axis axis, Interval owned, Index depth) {
  const Index begin = owned.begin - depth, end = owned.end + depth;
  if (!axis.periodic) return {{greater(begin, 0), lesser(end, axis.size)}};
  if (end - begin >= axis.size) return {{0, axis.size}};
  if (begin < 0) return {{0, end}, {begin + axis.size, axis.size}};
  if (end > axis.size) return {{0, end - axis.size}, {begin, axis.size}};
  return {{begin, end}};
}

Rect Decomposition::owned(int rank) const {
  return product(share(topology_.x.size, rank % ranks_.nx, ranks_.nx, kLineElements),
                 share(topology_.y.size, rank / ranks_.nx, ranks_.ny, 1));
}

std::vector<Rect> Decomposition::surroundings(int rank, Index depth) const {
  const Rect own = owned(rank);
  std::vector<Rect> pieces;
  for (const Interval y : around(topology_.y, rows(own), depth)) {
    for (const Interval x : around(topology_.x, columns(own), depth)) pieces.push_back(product(x, y));
  }
  return pieces;
}

Rect Decomposition::interior(int rank, Index depth) const {
  const Rect own = owned(rank);
  return product(within(topology_.x, columns(own), round_up(depth, kLineElements)),
                 within(topology_.y, rows(own), depth));
}

std::optional<Extent> squarest_ranks(const Topology& topology, int count) {
  const Extent grid = topology.extent();
  const auto borders = [&](Extent ranks) {
    const auto cuts = [](Axis axis, Index parts) { return axis.periodic && parts > 1 ? parts : parts - 1; };
    return cuts(topology.x, ranks.nx) * grid.ny + cuts(topology.y, ranks.ny) * grid.nx;
  };
  std::optional<Extent> best;
  // A tie goes to whole rows, which are contiguous in memory.
  for (Index across = 1; across <= count; ++across) {
    const Extent ranks{across, count / across};
    if (ranks.count() != count || ranks.nx > grid.nx || ranks.ny > grid.ny) continue;
    if (!best || borders(ranks) < borders(*best)) best = ranks;
  }
  return best;
}

WindowAxis::WindowAxis(Axis grid, Interval owned, Index halo, Index alignment) : grid_(grid), axis_(grid) {
  const std::vector<Interval> held = around(grid, owned, halo);
  if (held.size() == 2) {
    gap_at_ = held[0].end;
    gap_ = (held[1].begin - gap_at_) / alignment * alignment;
    axis_.size -= gap_;
  } else if (held[0].size() < grid.size) {
    gap_ = held[0].begin / alignment * alignment;
    axis_ = {held[0].end - gap_, false};
  }
}

std::vector<Interval> WindowAxis::stretches() const {
  if (gap_at_ == 0) return {{0, axis_.size}};
  return {{0, gap_at_}, {gap_at_, axis_.size}};
}

Window::Window(const Decomposition& decomposition, int rank, Index halo)
    : x(decomposition.topology().x, columns(decomposition.owned(rank)), halo, kLineElements),
      y(decomposition.topology().y, rows(decomposition.owned(rank)), halo, 2),
      owned(to_window(decomposition.owned(rank))) {}

}  // namespace gridsolve::mpi
