// From what the user typed to everything that a run needs.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "io/config/overrides.hpp"
#include "io/config/settings.hpp"
#include "solvers/problem.hpp"

namespace gridsolve {

struct Config {
  Problem problem;
  SolverSettings solver;
  ExecutionSettings execution;
  OutputSettings output;
  std::map<std::string, std::filesystem::path> inputs;  // the files that fields come from, by key
  Node typed_execution;                                 // that section before its defaults were filled in
  Node resolved;  // runs again as it is: absolute inputs, no output names
};

// A config file's tree, with its paths made absolute.
Node load_config(const std::filesystem::path& file);

// What `run` solves when it is given no config.
Node built_in_plate();

// Applies the overrides in order, then checks and reads everything. Throws InputError.
Config read_config(Node root, const std::vector<Override>& overrides = {});

inline const Words kEquationSections{"parameters", "grid", "equation", "boundary", "regions"};

// The first of these sections in which two resolved configs differ, if any. The names of input files do not
// count.
std::optional<std::string> differing_section(const Node& a, const Node& b,
                                             const Words& sections = kEquationSections);

}  // namespace gridsolve
