// The automatic settings. They follow from an H100's published ceilings, not from measurement.
#pragma once

#include "solvers/backend.hpp"

namespace gridsolve::cuda {

int stages_per_sweep(const Topology& topology, Order order);

// Fills in the block, the fuse depth and the thread shape. Throws InputError for what no GPU can run.
ExecutionSettings choose_execution(const Topology& topology, const std::optional<Interior>& interior,
                                   const BackendPlan& plan);

}  // namespace gridsolve::cuda
