#include "app/report.hpp"

#include <algorithm>

#include "app/stopwatch.hpp"
#include "io/config/values.hpp"
#include "io/config/yaml.hpp"
#include "io/files/memory.hpp"
#include "io/result/format.hpp"
#include "io/result/writer.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

std::vector<double> sorted(std::span<const Timing> timings, double Timing::*part) {
  std::vector<double> seconds;
  for (const Timing& timing : timings) seconds.push_back(timing.*part);
  std::ranges::sort(seconds);
  return seconds;
}

double median(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

Facts timing_counters(const Outcome& outcome, std::span<const Timing> timings) {
  const std::vector<double> solves = sorted(timings, &Timing::solve);
  const double seconds = median(solves);
  Facts counters{{"seconds_setup", median(sorted(timings, &Timing::setup))},
                 {"seconds_solve", seconds},
                 {"repeat", Index{std::ssize(solves)}}};
  if (solves.size() > 1) {
    counters["seconds_solve_min"] = solves.front();
    counters["seconds_solve_spread"] = (solves.back() - solves.front()) / seconds;
  }
  if (outcome.updates > 0) {
    counters["updates"] = outcome.updates;
    counters["glups"] = static_cast<double>(outcome.updates) / seconds / 1e9;
    counters["fuse"] = Index{outcome.fuse};
  }
  return counters;
}

// Settings are repeated from the config, as they turned out, so that tables of runs need no YAML reader.
Facts root_facts(const Report& report) {
  const Config& config = report.job.config;
  const Outcome& outcome = report.outcome;
  Facts facts = outcome.facts;
  facts.insert({{"version", GRIDSOLVE_VERSION},
                {"status", status_name(outcome.status)},
                {"iterations", outcome.iterations},
                {"residual", outcome.residual},
                {"config", emit_yaml(config.resolved)},
                {"size", extent_text(config.problem.grid.size)},
                {"nx", config.problem.grid.size.nx},
                {"ny", config.problem.grid.size.ny},
                {"centering", config.resolved.at("grid").at("centering").text}});
  if (report.job.transposes()) facts["transposed"] = Index{1};
  if (outcome.accuracy) facts["accuracy"] = *outcome.accuracy;
  if (!outcome.reason.empty()) facts["reason"] = outcome.reason;
  for (const char* key : {"method", "precision", "stop"})
    facts[key] = config.resolved.at("solver").at(key).text;
  const Node execution = execution_section(report.execution);
  for (const char* key : {"backend", "layout", "block", "partition", "coefficients"}) {
    facts[key] = execution.at(key).text;
  }
  if (report.execution.threads) facts["threads"] = Index{*report.execution.threads};
  if (report.execution.backend == BackendKind::kCuda)
    facts["cuda_threads"] = execution.at("cuda_threads").text;
  return facts;
}

void write_fields(const Report& report, ResultWriter& writer) {
  const Config& config = report.job.config;
  const Discretisation& discretisation = report.discretisation;
  const Element real = config.solver.precision == Precision::kFloat64 ? Element::kFloat64 : Element::kFloat32;
  if (config.output.field || report.outcome.status == Status::kInterrupted)
    writer.field("u", report.field, real);
  if (config.output.flux && !report.results.totals.empty()) {
    writer.field("flux_x", flux_x_field(discretisation, report.field), real);
    writer.field("flux_y", flux_y_field(discretisation, report.field), real);
  }
  if (config.output.regions) writer.field("regions", region_field(discretisation), Element::kInt32);
}

Facts facts_of(const NamedValues& values) { return {values.begin(), values.end()}; }

}  // namespace

Report make_report(const Job& job, const Discretisation& discretisation, const Backend& backend,
                   const FieldReader& iterate, const Outcome& outcome, std::span<const Timing> timings,
                   double seconds_io) {
  const Stopwatch watch;
  Report report{job, discretisation, outcome, backend.execution(),
                presented_field(discretisation, iterate, outcome.status != Status::kInterrupted)};
  try {
    report.results = compute_results(discretisation, report.field);
  } catch (const InputError& error) {
    // An input file has changed since it was assembled. The field is still good.
    report.results.notes = {std::string("There are no results or flux fields: ") + error.what()};
  }
  report.machine = {{"compiler", GRIDSOLVE_COMPILER}, {"ranks", Index{1}}};
  report.counters = timing_counters(outcome, timings);
  backend.describe(report.machine, report.counters);
  report.counters["seconds_io"] = seconds_io + watch.seconds();
  return report;
}

void write_report(Report& report, OutputFile& file) {
  const Stopwatch watch;
  const auto fill = [&](const std::filesystem::path& path) {
    ResultWriter writer(path, report.job.config.problem.grid);
    write_fields(report, writer);
    writer.history(report.outcome.history);
    writer.attributes("/", root_facts(report));
    writer.attributes("inputs", report.job.fingerprints);
    writer.attributes("results", facts_of(report.results.totals));
    writer.attributes("results/flux", facts_of(report.results.flux));
    writer.attributes("results/probes", facts_of(report.results.probes));
    writer.attributes("machine", report.machine);
    std::get<double>(report.counters.at("seconds_io")) += watch.seconds();
    if (const auto peak = peak_memory_bytes())
      report.counters["peak_memory_bytes"] = static_cast<Index>(*peak);
    writer.attributes("counters", report.counters);
    writer.close();
  };
  file.write(fill, report.outcome.status == Status::kInterrupted);
}

}  // namespace gridsolve
