#include "solvers/multigrid/coarsening.hpp"

#include "solvers/multigrid/repeats.hpp"

namespace gridsolve::multigrid {
namespace {

template <class H>
OwnedPlane<H> coefficient_plane(Executor<H>& executor, const Level<H>& level) {
  return executor.allocate({level.topology, shared_slots(level.repeats, level.topology.y.size)});
}

template <class H>
void allocate_links(Executor<H>& executor, Level<H>& level) {
  Links<H>& links = level.links;
  for (Plane<H>* plane : {&links.east, &links.north, &links.leak, &links.inverse}) {
    *plane = level.keep(coefficient_plane(executor, level));
  }
  if (level.diagonals) {
    for (Plane<H>* plane : {&links.rising, &links.falling})
      *plane = level.keep(coefficient_plane(executor, level));
  } else {
    const std::vector<Index> zeros(level.topology.y.size, PlaneSpec::kZeroRow);
    links.rising = links.falling = level.keep(executor.allocate({level.topology, zeros}));
  }
}

// Runs tasks that do not depend on each other, on just the rows that fill the distinct rows of `filled`.
template <class H>
void fill(Executor<H>& executor, const Level<H>& filled, TripBuilder<H>& tasks) {
  Trip<H> trip{.level = tasks.trip().level, .replicated = !filled.repeats.runs.empty()};
  const Index stretch = filled.topology.y.size < trip.level.y.size ? 2 : 1;
  for (const Rows rows : distinct_rows(filled.repeats, filled.topology.y.size)) {
    for (Task<H> task : tasks.trip().tasks) {
      task.area = intersect(task.area, {0, stretch * rows.first, trip.level.x.size, stretch * rows.last});
      if (!task.area.empty()) trip.tasks.push_back(task);
    }
  }
  executor.run(trip, false);
}

template <class H>
void fill(Executor<H>& executor, const Level<H>& level, const Step<H>& step) {
  fill(executor, level, TripBuilder<H>(level).add(step));
}

template <class H>
void assemble_distinct_rows(Executor<H>& executor, const System& system, const Level<H>& level) {
  const Links<H>& links = level.links;
  for (const Rows rows : distinct_rows(level.repeats, level.topology.y.size)) {
    const Rect area{0, rows.first, level.topology.x.size, rows.last};
    std::vector<double> east(area.count()), north = east, leak = east, inverse = east;
    system.assemble(area,
                    {{nullptr, east.data(), nullptr, north.data(), leak.data(), nullptr, inverse.data()}});
    for (const auto& [plane, values] : {std::pair{&links.east, &east},
                                        {&links.north, &north},
                                        {&links.leak, &leak},
                                        {&links.inverse, &inverse}}) {
      executor.write(*plane, rows, std::vector<H>(values->begin(), values->end()));
    }
  }
}

// Cells of one size along an axis. An odd ring closes with a cell of one interval.
struct Cells {
  Index first, last;
  int intervals;
};

std::array<Cells, 2> cells_along(Axis axis, bool halves) {
  const Index wide = !halves ? 0 : axis.size - (axis.has_seam() ? 1 : 0);
  return {{{0, wide, 2}, {wide, axis.size, 1}}};
}

Axis coarser(Axis axis, bool halves) { return {halves ? ceil_div(axis.size, 2) : axis.size, axis.periodic}; }

}  // namespace

template <class H>
Level<H> finest_level(Executor<H>& executor, const System& system, bool uniform) {
  Level<H> level{system.topology(), uniform ? find_repeats(system) : Repeats{}};
  allocate_links(executor, level);
  if (level.repeats.runs.empty()) {
    fill<H>(executor, level, Import<H>{{}, level.links});
  } else {
    assemble_distinct_rows(executor, system, level);
  }
  fill<H>(executor, level, Anchor<H>{{}, level.links});
  fill<H>(executor, level, Detach<H>{{}, level.links});
  return level;
}

template <class H>
Level<H> coarsen(Executor<H>& executor, Level<H>& fine) {
  fine.weights = {fine.keep(coefficient_plane(executor, fine)), fine.keep(coefficient_plane(executor, fine))};
  const OwnedPlane<H> ground = coefficient_plane(executor, fine);
  fill(executor, fine,
       TripBuilder<H>(fine)
           .add(Weigh<H>{{}, fine.links, fine.weights, ground, true}, fine.between_x())
           .add(Weigh<H>{{}, fine.links, fine.weights, ground, false}, fine.between_y()));

  Level<H> coarse{{coarser(fine.topology.x, fine.halves_x), coarser(fine.topology.y, fine.halves_y)},
                  coarser(fine.repeats, fine.halves_x, fine.halves_y),
                  true};
  allocate_links(executor, coarse);
  std::array<OwnedPlane<H>, 8> p;
  for (OwnedPlane<H>& plane : p) plane = coefficient_plane(executor, coarse);
  const CellParts<H> parts{p[0], p[1], p[2], p[3], {p[4], p[5], p[6], p[7]}};

  TripBuilder<H> products(fine);
  for (const Cells rows : cells_along(fine.topology.y, fine.halves_y)) {
    for (const Cells columns : cells_along(fine.topology.x, fine.halves_x)) {
      products.add(Project<H>{{},
                              fine.links,
                              fine.weights,
                              ground,
                              columns.intervals,
                              rows.intervals,
                              parts,
                              coarse.links.rising,
                              coarse.links.falling},
                   fine.coarse_points(), {columns.first, rows.first, columns.last, rows.last});
    }
  }
  fill(executor, coarse, products);
  fill<H>(executor, coarse, Assemble<H>{{}, parts, coarse.links});
  fill<H>(executor, coarse, Invert<H>{{}, coarse.links});
  return coarse;
}

template Level<float> finest_level(Executor<float>&, const System&, bool);
template Level<double> finest_level(Executor<double>&, const System&, bool);
template Level<float> coarsen(Executor<float>&, Level<float>&);
template Level<double> coarsen(Executor<double>&, Level<double>&);

}  // namespace gridsolve::multigrid
