#include "app/destination.hpp"

#include <fmt/core.h>

#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

namespace fs = std::filesystem;

void refuse_if_same(const fs::path& output, const std::optional<fs::path>& other, const std::string& role) {
  if (other && same_file(output, *other)) {
    throw InputError(fmt::format("{}: is {} of this run, so it cannot be written; choose another name",
                                 output.string(), role));
  }
}

void refuse_if_input(const fs::path& output, const Job& job) {
  refuse_if_same(output, job.options.config, "the config");
  for (const auto& [key, path] : job.config.inputs) refuse_if_same(output, path, "an input (" + key + ")");
}

fs::path default_name(const std::optional<fs::path>& config) {
  if (!config) return "plate.h5";
  const bool piped = !is_regular_file(*config) || config->parent_path() == "/dev";
  return piped ? "result.h5" : config->stem().concat(".h5");
}

bool is_resumed(const fs::path& path, const Job& job) {
  return job.earlier && same_file(path, job.earlier->path());
}

Existing policy(const Job& job) { return job.options.force ? Existing::kReplace : Existing::kRefuse; }

double field_bytes(const Config& config) {
  const OutputSettings& output = config.output;
  const double element = element_bytes(config.solver.precision);
  return static_cast<double>(config.problem.grid.size.count()) *
         (element * (output.field + 2 * output.flux) + 4 * output.regions);
}

}  // namespace

Destination::Destination(const Job& job) {
  reserve_result(job);
  result_->require_space(field_bytes(job.config));
  if (result_->occupied() && !in_place_) {
    const fs::path name = fs::path(result_->path()).replace_extension(".checkpoint.h5");
    beside_.emplace(name, is_resumed(name, job) ? Existing::kReplace : Existing::kAvoid);
  }
  if (const auto& png = job.config.output.png) {
    refuse_if_input(*png, job);
    refuse_if_same(*png, job.options.resume, "the checkpoint");
    refuse_if_same(*png, result_->path(), "the result file");
    picture_.emplace(*png, policy(job));
  }
}

void Destination::remove_checkpoint() {
  std::error_code ignored;
  if (beside_ && beside_->occupied()) remove(beside_->path(), ignored);
}

void Destination::reserve_result(const Job& job) {
  const std::optional<fs::path> name = job.config.output.file ? job.config.output.file : job.options.resume;
  if (!name) {
    result_.emplace(default_name(job.options.config), Existing::kAvoid);
    return;
  }
  refuse_if_input(*name, job);
  in_place_ = is_resumed(*name, job);
  result_.emplace(*name, in_place_ ? Existing::kReplace : policy(job));
}

}  // namespace gridsolve
