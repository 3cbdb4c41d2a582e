#pragma once

#include "solvers/cuda/kernels.hpp"

namespace gridsolve::multigrid {
struct Executors;
}

namespace gridsolve::cuda {

// Runs multigrid's steps on the GPU. The executors keep references to the equations and the iterate.
template <class T>
void provide_executors(multigrid::Executors& executors, const Equations<T>& equations,
                       const DeviceArray<T>& u);

// Of the kernel that smooths the finest level.
Facts smoother_facts(const Gpu& gpu);

}  // namespace gridsolve::cuda
