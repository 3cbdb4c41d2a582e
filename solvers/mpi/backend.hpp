// A back end that spans all ranks. Rank 0 uses it like any other, and the rest follow its orders.
#pragma once

#include <functional>

#include "solvers/backend.hpp"

namespace gridsolve::mpi {

// On rank 0. Only the newest one may be used. With a single rank it is an ordinary back end.
std::unique_ptr<Backend> make_backend(const System& system, const BackendPlan& plan);

// On the other ranks, with the same system. Returns when rank 0 calls dismiss(). `between_orders` is a chance
// to look at signals.
void serve(const System& system, const std::function<void()>& between_orders = {});
void dismiss();

// On the other ranks. If `work` throws, rank 0 does so in its place, and this does not return.
void report_failure_of(const std::function<void()>& work);

}  // namespace gridsolve::mpi
