#include "app/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/config/values.hpp"
#include "io/result/format.hpp"
#include "io/text/words.hpp"

namespace gridsolve {
namespace {

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("{:<10} {}\n", label, text);
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string table(std::string_view label, const NamedValues& values) {
  std::size_t width = 12;
  for (const auto& [name, value] : values) width = std::max(width, name.size());
  std::string text;
  for (const auto& [name, value] : values) {
    text += line(text.empty() ? label : "", fmt::format("{:<{}} {: .8g}", name, width, value));
  }
  return text;
}

std::string status_text(const Outcome& outcome) {
  std::string text = fmt::format("{} after {}, residual {:.2e}", status_name(outcome.status),
                                 counted(outcome.iterations, "iteration"), outcome.residual);
  if (outcome.accuracy) text += fmt::format(", estimated error {:.0e} of the range", *outcome.accuracy);
  return text;
}

std::string solver_text(const Report& report) {
  const Config& config = report.job.config;
  const Node& solver = config.resolved.at("solver");
  const Grid& grid = config.problem.grid;
  std::string method = solver.at("method").text;
  if (const auto hierarchy = text_in(report.outcome.facts, "hierarchy"))
    method += fmt::format(" ({})", *hierarchy);
  return fmt::format("{} in {} on {} {}", method, solver.at("precision").text, extent_text(grid.size),
                     grid.centering == Centering::kCell ? "cells" : "nodes");
}

std::string execution_text(const Report& report) {
  const ExecutionSettings& execution = report.execution;
  std::string text = execution.backend == BackendKind::kCuda
                         ? "cuda"
                         : fmt::format("cpu, {}, {}", counted(execution.threads.value_or(1), "thread"),
                                       execution.simd.value_or("auto"));
  if (report.machine.contains("rank_grid")) {
    text = fmt::format("{} ranks, each on {}", std::get<std::string>(report.machine.at("rank_grid")), text);
  }
  text += ", " + execution.layout;
  if (execution.block) text += fmt::format(" {}", extent_text(*execution.block));
  if (report.job.transposes()) text += " on the transposed grid";
  return text + fmt::format(", fuse {}", report.outcome.fuse);
}

std::string time_lines(const Facts& counters) {
  const auto number = [&](const char* name) { return std::get<double>(counters.at(name)); };
  const auto seconds = [&](const char* name) { return format_seconds(number(name)); };
  const std::string rate = counters.contains("glups") ? fmt::format(" ({:.3g} GLUP/s)", number("glups")) : "";
  std::string text =
      line("time", fmt::format("set-up {}, solve {}{}, input and output {}", seconds("seconds_setup"),
                               seconds("seconds_solve"), rate, seconds("seconds_io")));
  if (counters.contains("seconds_solve_min")) {
    text += line("repeat", fmt::format("{} solves after a warm-up: median {}, minimum {}, spread {:.1f}%",
                                       std::get<Index>(counters.at("repeat")), seconds("seconds_solve"),
                                       seconds("seconds_solve_min"), 100 * number("seconds_solve_spread")));
  }
  return text;
}

}  // namespace

std::string summary_of(const Report& report, std::span<const std::filesystem::path> files) {
  std::string text = line("status", status_text(report.outcome)) + line("solver", solver_text(report)) +
                     line("execution", execution_text(report)) + time_lines(report.counters) +
                     table("u", report.results.totals) + table("inflow", report.results.flux) +
                     table("probes", report.results.probes);
  if (report.outcome.status == Status::kConverged && !report.outcome.reason.empty()) {
    text += line("note", report.outcome.reason);
  }
  for (const std::string& note : report.results.notes) text += line("note", note);
  for (const std::filesystem::path& file : files) text += line("wrote", file.string());
  return text;
}

}  // namespace gridsolve
