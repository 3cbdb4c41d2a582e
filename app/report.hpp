// All that is known of a run at one moment, and its way into the result file.
#pragma once

#include <span>

#include "app/job.hpp"
#include "io/files/output_file.hpp"
#include "solvers/discrete/results.hpp"

namespace gridsolve {

// Of one solve.
struct Timing {
  double setup, solve;
};

// It refers to the run's state, so it is good only until the next sweep.
struct Report {
  const Job& job;
  const Discretisation& discretisation;
  const Outcome& outcome;
  ExecutionSettings execution;  // in force
  FieldReader field;
  Results results = {};
  Facts machine = {}, counters = {};
};

// `timings` has an entry for each timed solve, and `seconds_io` is what reading and checkpoints have taken.
Report make_report(const Job& job, const Discretisation& discretisation, const Backend& backend,
                   const FieldReader& iterate, const Outcome& outcome, std::span<const Timing> timings,
                   double seconds_io);

// Adds the time that it takes, and the peak memory, to the counters.
void write_report(Report& report, OutputFile& file);

}  // namespace gridsolve
