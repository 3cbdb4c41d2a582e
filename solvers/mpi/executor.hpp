// Multigrid's steps across ranks. Each rank runs a trip on its own rows, after fetching as many of the
// others' as the trip reaches. The levels and the arithmetic are those of one process.
#pragma once

#include <functional>

#include "solvers/mpi/decomposition.hpp"
#include "solvers/multigrid/executor.hpp"

namespace gridsolve::mpi {

// The rank's place in the finest level.
struct Strip {
  Decomposition decomposition;
  Index first_system_row;  // as in Trip
  // These two renew the halo of u.
  std::function<void(Index depth)> start_fetching_iterate;
  std::function<void()> finish_fetching_iterate;
};

// All ranks must make the same calls on the result.
multigrid::Executors spread_executors(multigrid::Executors own, const Strip& strip);

// The totals of all ranks, with the same bits on each.
multigrid::Totals over_all_ranks(const multigrid::Totals& own);

}  // namespace gridsolve::mpi
