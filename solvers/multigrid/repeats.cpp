#include "solvers/multigrid/repeats.hpp"

namespace gridsolve::multigrid {
namespace {

// How far set-up carries a difference in a level's links into its other planes.
constexpr Index kSpread = 2;

Rows inset(Rows run, Index by) { return {run.first + by, run.last - by}; }

// A coarse point draws on the cells at both sides of it, and is compared with the coarse point two before.
Rows coarser(Rows run, bool halves) {
  return inset(halves ? Rows{ceil_div(run.first + 4, 2), (run.last - 2) / 2} : inset(run, 1), kSpread);
}

Rect rect_of(Rows columns, Rows rows) { return {columns.first, rows.first, columns.last, rows.last}; }

}  // namespace

Repeats find_repeats(const System& system) {
  const Index nx = system.topology().x.size, ny = system.topology().y.size;
  // Fixed points change their neighbours' links, and steps read one point further.
  const auto off_rim = [](Index size) { return inset({3, size - 1}, kSpread + 2); };
  Repeats repeats{{}, rect_of(off_rim(nx), off_rim(ny))};

  constexpr Index kPlanes = 4;
  std::vector<double> sides(2 * kPlanes * ny);
  for (const Index side : {0, 1}) {
    double* first = sides.data() + side * kPlanes * ny;
    const Index x = side * (nx - 1);
    assemble_line(system, {x, 0, x + 1, ny},
                  {{nullptr, first, nullptr, first + ny, first + 2 * ny, nullptr, first + 3 * ny}});
  }
  const auto repeats_row = [&](Index y) {
    for (Index p = y; p < std::ssize(sides); p += ny) {
      if (sides[p] != sides[p - 2]) return false;
    }
    return true;
  };
  Index shared = 0;
  for (Index first = 3, y = first; y < ny; ++y) {
    if (y < ny - 1 && repeats_row(y)) continue;
    if (const Rows run = inset({first, y}, kSpread + 1); run.count() > 0) {
      repeats.runs.push_back(run);
      shared += run.count();
    }
    first = y + 1;
  }
  if (shared < ny / 2) repeats.runs.clear();
  return repeats;
}

Repeats coarser(const Repeats& fine, bool halves_x, bool halves_y) {
  const Rect steady = fine.steady;
  Repeats coarse{{}, {}};
  if (!steady.empty()) {
    coarse.steady = rect_of(inset(coarser({steady.x0, steady.x1}, halves_x), 1),
                            inset(coarser({steady.y0, steady.y1}, halves_y), 1));
  }
  // A run that has shrunk to nothing stays, as a sign that rows are shared.
  for (const Rows run : fine.runs) {
    const Rows rows = coarser(run, halves_y);
    coarse.runs.push_back(rows.count() > 0 ? rows : Rows{});
  }
  return coarse;
}

std::vector<Rows> distinct_rows(const Repeats& repeats, Index ny) {
  std::vector<Rows> distinct{{0, ny}};
  for (const Rows run : repeats.runs) {
    if (run.count() == 0) continue;
    distinct.back().last = run.first;
    distinct.push_back({run.last, ny});
  }
  return distinct;
}

std::vector<Index> shared_slots(const Repeats& repeats, Index ny) {
  if (repeats.runs.empty()) return {};
  std::vector<Index> slots(ny);
  Index used = 0, y = 0;
  for (const Rows rows : distinct_rows(repeats, ny)) {
    for (; y < rows.first; ++y) slots[y] = slots[y - 2];
    for (; y < rows.last; ++y) slots[y] = used++;
  }
  return slots;
}

}  // namespace gridsolve::multigrid
