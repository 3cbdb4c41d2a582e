// The sections of a config that say how to solve, where, and what to write.
#pragma once

#include <filesystem>

#include "io/config/node.hpp"
#include "io/expression/expression.hpp"
#include "solvers/settings.hpp"

namespace gridsolve {

struct OutputSettings {
  std::optional<std::filesystem::path> file = {}, png = {};
  bool field = true, flux = false, regions = false;
  double checkpoint_seconds = 600;  // 0: never
};

// These take the section, which may be empty.
SolverSettings read_solver(const Node& section, const Parameters& parameters);
ExecutionSettings read_execution(const Node& section, const Parameters& parameters);
OutputSettings read_output(const Node& section, const Parameters& parameters);

std::string name_of(Norm norm);

// The sections that would read as these settings, in their standard spelling.
Node solver_section(const SolverSettings& solver);
Node execution_section(const ExecutionSettings& execution);

}  // namespace gridsolve
