// What `gridsolve run` was asked to do, read and checked.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/config/config.hpp"
#include "io/result/checkpoint.hpp"

namespace gridsolve {

struct RunOptions {
  std::optional<std::filesystem::path> config, resume;
  std::vector<Override> overrides;  // later ones win
  Index repeat = 1;
  bool force = false, dry_run = false, quiet = false, tune = false;
};

struct Job {
  RunOptions options;
  Config config;
  std::optional<Checkpoint> earlier;  // what is resumed
  Facts fingerprints;                 // of the input files, by key
  double seconds_reading = 0;

  // Where the solve starts from.
  Outcome so_far() const;
  // Whether the resumed run has already reached what is asked for.
  bool finished() const;
  // Whether its file also holds all that is asked for.
  bool adds_nothing() const;
  // Whether the back end holds the grid with x and y swapped.
  bool transposes() const;
};

// Throws InputError for bad input.
Job read_job(RunOptions options);

// Reads the input files through, so it comes after the quick checks. Throws InputError if the job resumes
// another problem.
void take_fingerprints(Job& job);

// The plan as far as it is known without the equations.
BackendPlan outline_plan(const Config& config);

// The memory that this process will take for the job, beyond what it holds already.
double bytes_needed(const Config& config, bool transposes);

// Why that much cannot be had, if it cannot.
std::optional<std::string> memory_shortage(double needed);

// Throws MachineError unless this process can take that much more. Under MPI only rank 0 needs it.
void require_multigrid_memory(double bytes, std::string_view kind);

}  // namespace gridsolve
