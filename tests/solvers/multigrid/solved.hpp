// A problem solved, and held against the direct solution.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/discrete/results.hpp"
#include "solvers/solve.hpp"
#include "tests/support/direct_solve/direct_solve.hpp"
#include "tests/support/problems/problems.hpp"

namespace gridsolve {

struct Errors {
  double field;  // over the range
  double flux;   // over the largest
};

struct Solved {
  explicit Solved(const Problem& problem, const SolverSettings& settings = {},
                  const ExecutionSettings& execution = {.threads = 1}, const Monitor& monitor = {})
      : system(problem),
        backend(make_backend(system, plan_backend(system, settings, execution))),
        outcome(solve(system, *backend, settings, monitor)) {}

  std::vector<double> field() const {
    std::vector<double> u(system.topology().extent().count());
    backend->read(whole(system.topology().extent()), u.data());
    return u;
  }

  Results results_of(const std::vector<double>& u) const {
    return compute_results(system, presented_field(system, reader_of(u, system.topology().extent()), true));
  }

  Errors errors() const {
    const std::vector<double> u = field(), exact = direct_solve(system);
    const Results found = results_of(u), right = results_of(exact);
    double largest = 0, worst = 0;
    for (std::size_t i = 0; i < right.flux.size(); ++i) {
      largest = std::max(largest, std::abs(right.flux[i].second));
      worst = std::max(worst, std::abs(right.flux[i].second - found.flux[i].second));
    }
    const double range = right.totals.at(1).second - right.totals.at(0).second;
    return {max_difference(system, u, exact) / range, worst == 0 ? 0 : worst / largest};
  }

  Discretisation system;
  std::unique_ptr<Backend> backend;
  Outcome outcome;
};

}  // namespace gridsolve
