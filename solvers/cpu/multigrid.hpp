// Multigrid's steps on the CPU.
#pragma once

#include <cstdint>
#include <variant>

#include "solvers/cpu/addressing.hpp"
#include "solvers/cpu/lookahead.hpp"
#include "solvers/multigrid/executor.hpp"
#include "solvers/operator.hpp"

namespace gridsolve::cpu {

// A back end's system and iterate.
template <class T>
struct FineGrid {
  const Addressing* addressing;
  Operator<T> op;
  T* u;
};

using AnyFineGrid = std::variant<FineGrid<float>, FineGrid<double>>;

// `seconds` has one entry a thread, to which that thread adds the time that it works.
multigrid::Executors make_executors(const AnyFineGrid& grid, std::span<double> seconds,
                                    std::int64_t simd_target);

// How many equal bands of rows a level is cut into, one a thread.
Index band_count(Extent level, int threads);

// Runs a task on row y, which is one of the trip's rows_of(task).
template <class H>
using RowKernel = void (*)(const multigrid::Trip<H>&, const multigrid::Task<H>&, const AnyFineGrid&, Index y,
                           multigrid::Totals&, Lookahead&);

template <class H>
RowKernel<H> row_kernel(std::int64_t simd_target);

}  // namespace gridsolve::cpu
