// What a machine has, how fast it can go, and where a run stands against that.
#pragma once

#include <string>
#include <vector>

#include "solvers/facts.hpp"

namespace gridsolve {

struct Machine {
  Facts processor;  // processor, cpus, cores, l1_bytes, l2_bytes, l3_bytes, memory_bytes
  std::vector<std::string> simd_targets, hardware_events;
  std::vector<Facts> ceilings;  // on one thread, and on all
  std::vector<Facts> gpus;
};

// Takes about a second.
Machine probe_machine();

// Places a run, given as the flat row of its file, under the machine's roofline: roofline_gflops,
// roofline_fraction, and the `bound` that sets them. Nothing if it ran on other hardware or has no model.
Facts place_on_roofline(const Facts& run, const Machine& machine);

}  // namespace gridsolve
