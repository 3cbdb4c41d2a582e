// How a run is spread over ranks.
#pragma once

#include "solvers/backend.hpp"
#include "solvers/mpi/decomposition.hpp"

namespace gridsolve::mpi {

// The most ranks, up to `available`, that the grid has work for.
int usable_ranks(const Topology& topology, const BackendPlan& plan, int available);

struct Spread {
  Decomposition decomposition;
  Index halo;  // the depth that each window holds
  int fuse;    // the most sweeps that it serves
};

// So many ranks must be usable.
Spread choose_spread(const Topology& topology, const BackendPlan& plan, int ranks);

// The plan of this rank's own back end.
BackendPlan plan_for_rank(BackendPlan plan, const Spread& spread);

// The host memory that this rank's back end and messages will take.
double rank_bytes(const Topology& topology, const std::optional<Interior>& interior, const BackendPlan& plan);

}  // namespace gridsolve::mpi
