// Which rank has which rows on each level of multigrid.
#pragma once

#include <map>

#include "solvers/mpi/decomposition.hpp"
#include "solvers/multigrid/executor.hpp"

namespace gridsolve::mpi {

// The deepest that any trip reads past a rank's own rows.
inline constexpr Index kMultigridHalo = multigrid::kMaxLag + multigrid::kGhostRows;
// With fewer, a halo could meet itself around a periodic level.
inline constexpr Index kFewestMultigridRows = 2 * kMultigridHalo + 1;

// Both lists go by rank, and a rank that has no part has an empty interval.
struct Ownership {
  // The rows that lie over a rank's rows of the next taller level.
  std::vector<Interval> inherited;
  // Where those are too few, neighbours merge and the lowest takes over. Rank 0 ends up with everything.
  std::vector<Interval> owned;

  // A rank that has handed its rows over still interpolates from them.
  Interval used(int rank) const { return owned[rank].size() > 0 ? owned[rank] : inherited[rank]; }
};

// By the height of the level. The finest is cut into strips of whole rows.
std::map<Index, Ownership> ownership_of_levels(const Decomposition& finest);

}  // namespace gridsolve::mpi
