#include "app/job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/console.hpp"
#include "app/stopwatch.hpp"
#include "io/config/yaml.hpp"
#include "io/files/fingerprint.hpp"
#include "solvers/discrete/discretisation.hpp"
#include "solvers/errors.hpp"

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

}  // namespace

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
         emit_yaml(stored_config(*earlier).at("solver")) == emit_yaml(config.resolved.at("solver"));
}

Job read_job(RunOptions options) {
  const Stopwatch watch;
  Job job{std::move(options), {}, {}, {}};
  if (job.options.resume) job.earlier.emplace(*job.options.resume);
  job.config = read_config(base_config(job), job.options.overrides);
  std::map<std::filesystem::path, std::string> known;
  for (const auto& [key, path] : job.config.inputs) {
    if (!known.contains(path)) known[path] = fingerprint(path);
    job.fingerprints[key] = known[path];
  }
  if (job.earlier) check_resumable(job);
  warn_of_unused_tolerance(job);
  job.seconds_reading = watch.seconds();
  return job;
}

double bytes_needed(const Job& job) {
  const SolverSettings& solver = job.config.solver;
  const Order order = solver.method == Method::kJacobi        ? Order::kSimultaneous
                      : solver.method == Method::kGaussSeidel ? Order::kLexicographic
                                                              : Order::kColoured;
  const BackendPlan plan{
      solver.precision, {order}, solver.method == Method::kMultigrid, job.config.execution};
  const Outline outline = outline_of(job.config.problem);
  return outline.bytes + backend_bytes(outline.topology, outline.interior, plan);
}

}  // namespace gridsolve
