#include "app/job.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>

#include "app/console.hpp"
#include "app/stopwatch.hpp"
#include "io/config/yaml.hpp"
#include "io/files/fingerprint.hpp"
#include "io/files/memory.hpp"
#include "io/text/words.hpp"
#include "solvers/discrete/discretisation.hpp"
#include "solvers/errors.hpp"
#include "solvers/mpi/choices.hpp"
#include "solvers/mpi/world.hpp"
#include "solvers/transposed.hpp"

namespace gridsolve {
namespace {

Node stored_config(const Checkpoint& earlier) {
  return parse_yaml(earlier.config(), earlier.path().string() + " (config)");
}

Node base_config(const Job& job) {
  if (job.options.config) return load_config(*job.options.config);
  return job.earlier ? stored_config(*job.earlier) : built_in_plate();
}

void check_resumable(const Job& job) {
  const auto refuse = [&](const std::string& why) {
    return InputError(fmt::format("{}: cannot be resumed: {}", job.earlier->path().string(), why));
  };
  if (const auto section = differing_section(stored_config(*job.earlier), job.config.resolved)) {
    throw refuse(
        fmt::format("'{}' has changed; to start another problem from its field, use initial: {{file: "
                    "NAME}}",
                    *section));
  }
  for (const auto& [key, path] : job.config.inputs) {
    if (key == "initial.file" || key == "exact.file") continue;  // neither enters the equations
    const auto stored = job.earlier->inputs().find(key);
    if (stored == job.earlier->inputs().end() || stored->second != job.fingerprints.at(key)) {
      throw refuse(fmt::format("its input {} ({}) has changed", path.string(), key));
    }
  }
  const Index done = job.earlier->outcome().iterations;
  if (job.config.solver.sweeps.value_or(done) < done) {
    throw refuse(fmt::format("it has already run {} sweeps, and --sweeps counts from the very start", done));
  }
}

void warn_of_unused_tolerance(const Job& job) {
  if (job.config.solver.sweeps &&
      std::ranges::count(job.options.overrides, "solver.tolerance", &Override::path) > 0) {
    print_warning(
        "the tolerance has no effect while solver.sweeps is set; --set solver.sweeps= removes that");
  }
}

// Each thread assembles and writes the grid a piece at a time, through some twenty arrays.
double scratch_bytes(const Config& config) {
  constexpr Index kBytesAPoint = 20 * sizeof(double);
  const Index threads = config.execution.threads.value_or(omp_get_max_threads());
  return static_cast<double>(lesser(config.problem.grid.size.count(), threads * kChunkPoints) * kBytesAPoint);
}

}  // namespace

bool Job::transposes() const {
  return !options.tune && mpi::world().size == 1 &&
         worth_transposing(config.problem.grid.size, config.execution);
}

Outcome Job::so_far() const {
  if (!earlier) return {};
  Outcome outcome{.iterations = earlier->outcome().iterations};
  // One history holds one kind of norm.
  if (stored_config(*earlier).at("solver").at("stop").is(name_of(config.solver.stop))) {
    outcome.history = earlier->outcome().history;
  }
  return outcome;
}

bool Job::finished() const {
  if (!earlier) return false;
  const Status status = earlier->outcome().status;
  return (status == Status::kConverged || status == Status::kCompleted) &&
         !differing_section(stored_config(*earlier), config.resolved, {"solver"});
}

bool Job::adds_nothing() const {
  return finished() && !config.output.png &&
         !differing_section(stored_config(*earlier), config.resolved, {"exact", "probes", "output"});
}

Job read_job(RunOptions options) {
  const Stopwatch watch;
  Job job{std::move(options), {}, {}, {}};
  if (job.options.resume) job.earlier.emplace(*job.options.resume);
  job.config = read_config(base_config(job), job.options.overrides);
  warn_of_unused_tolerance(job);
  job.seconds_reading = watch.seconds();
  return job;
}

void take_fingerprints(Job& job) {
  const Stopwatch watch;
  std::map<std::filesystem::path, std::string> known;
  for (const auto& [key, path] : job.config.inputs) {
    if (!known.contains(path)) known[path] = fingerprint(path);
    job.fingerprints[key] = known[path];
  }
  if (job.earlier) check_resumable(job);
  job.seconds_reading += watch.seconds();
}

BackendPlan outline_plan(const Config& config) {
  const SolverSettings& solver = config.solver;
  const Order order = solver.method == Method::kJacobi        ? Order::kSimultaneous
                      : solver.method == Method::kGaussSeidel ? Order::kLexicographic
                                                              : Order::kColoured;
  return {solver.precision, {order}, solver.method == Method::kMultigrid, config.execution};
}

double bytes_needed(const Config& config, bool transposes) {
  Outline outline = outline_of(config.problem);
  if (transposes) outline.topology = transposed(outline.topology);
  return scratch_bytes(config) + outline.bytes +
         mpi::rank_bytes(outline.topology, outline.interior, outline_plan(config));
}

std::optional<std::string> memory_shortage(double needed) {
  const MemoryRoom room = memory_room();
  const int sharers = room.shared ? mpi::world().ranks_on_node : 1;
  if (needed * sharers <= room.bytes) return std::nullopt;
  const std::string who = sharers > 1             ? fmt::format("the {} ranks on this node need", sharers)
                          : mpi::world().size > 1 ? "each rank needs"
                                                  : "this run needs";
  return fmt::format("not enough memory: {} {}, and {} leaves {}", who, format_bytes(needed * sharers),
                     room.limit, format_bytes(room.bytes));
}

void require_multigrid_memory(double bytes, std::string_view kind) {
  const MemoryRoom room = memory_room();
  if (bytes <= room.bytes) return;
  throw MachineError(fmt::format(
      "not enough memory: this problem needs {}, which takes {} more{}, and {} leaves {}", kind,
      format_bytes(bytes), mpi::world().size > 1 ? " on rank 0" : "", room.limit, format_bytes(room.bytes)));
}

}  // namespace gridsolve
