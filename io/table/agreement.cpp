#include "io/table/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/config/yaml.hpp"
#include "io/hdf5/read.hpp"
#include "io/result/format.hpp"
#include "io/table/stored_field.hpp"
#include "io/text/number.hpp"

namespace gridsolve {
namespace {

struct Run {
  const Record& record;
  std::string problem;  // all that decides the answer
  std::string setting;  // the hardware, and the execution settings apart from the threads
  double tolerance = 0;
  Index checks = 0;
  bool has_field = false;
};

Run describe(const Record& record) {
  Node config = parse_yaml(record.config, record.path.string() + " (config)");
  config.entry("execution").erase("threads");
  const std::string setting =
      fmt::format("{}{} {}", emit_yaml(config.at("execution")), text_in(record.row, "processor").value_or(""),
                  number_in(record.row, "ranks").value_or(1));
  config.erase("execution");
  config.erase("output");
  Run run{record, emit_yaml(config) + text_in(record.row, "coefficients").value_or(""), setting};
  if (const Node* tolerance = config.at("solver").find("tolerance")) {
    run.tolerance = parse_number(tolerance->text).value_or(0);
  }
  const Handle file = open_result(record.path);
  const Facts inputs = read_attributes(file, "inputs");
  for (const auto& input : inputs) run.problem += text_in(inputs, input.first).value_or("");
  for (const Index length : dataset_shape(file, "history/norm")) run.checks = length;
  run.has_field = has_object(file, "u");
  return run;
}

bool is_multigrid(const Run& run) { return text_in(run.record.row, "method") == "multigrid"; }

// What may come of flushing subnormal values to zero, as only some hardware does.
template <class T>
constexpr double kSubnormalNoise = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();

double allowed_difference(const Run& a, const Run& b) {
  const Facts& row = a.record.row;
  const bool single = text_in(row, "precision") == "float32";
  if (!is_multigrid(a) || a.setting == b.setting) {
    return single ? kSubnormalNoise<float> : kSubnormalNoise<double>;
  }
  const double least = number_in(row, "min").value_or(0), most = number_in(row, "max").value_or(0);
  const double rounding = (single ? 1e-5 : 1e-13) * std::max(std::abs(least), std::abs(most));
  return rounding + (most - least) * std::max({a.tolerance, number_in(row, "accuracy").value_or(0), 1e-8});
}

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? INFINITY : std::abs(a - b);
}

double field_difference(const Run& a, const Run& b) {
  const StoredField first(a.record.path), second(b.record.path);
  if (first.size() != second.size()) return INFINITY;
  double largest = 0;
  std::vector<double> ours, theirs;
  for (const Rect& piece : chunks_of(whole(first.size()))) {
    ours.resize(piece.count());
    theirs.resize(piece.count());
    first.read(piece, ours.data());
    second.read(piece, theirs.data());
    for (Index p = 0; p < piece.count(); ++p) largest = std::max(largest, distance(ours[p], theirs[p]));
  }
  return largest;
}

double results_difference(const Run& a, const Run& b) {
  double largest = 0;
  for (const auto& fact : a.record.row) {
    const std::string& name = fact.first;
    if (name != "min" && name != "max" && name != "mean" && !name.starts_with(kProbePrefix)) continue;
    largest = std::max(largest, distance(number_in(a.record.row, name).value_or(NAN),
                                         number_in(b.record.row, name).value_or(NAN)));
  }
  return largest;
}

void compare(const Run& a, const Run& b, Agreement& agreement) {
  const bool fields = a.has_field && b.has_field;
  ++agreement.compared;
  if (!fields) ++agreement.without_field;
  const double difference = fields ? field_difference(a, b) : results_difference(a, b);
  if (difference <= allowed_difference(a, b)) return;
  agreement.faults.push_back(fmt::format("{} differs from {} by {:.3g}", b.record.path.string(),
                                         a.record.path.string(), difference));
}

}  // namespace

Agreement check_agreement(std::span<const Record> records) {
  Agreement agreement;
  // Each run is held against the first one that it has most in common with.
  std::map<std::string, Run> first_of;
  for (const Record& record : records) {
    if (text_in(record.row, "status") == status_name(Status::kInterrupted)) continue;
    const Run run = describe(record);
    const auto earlier = [&](const std::string& key) {
      const auto [found, added] = first_of.emplace(key, run);
      return added ? nullptr : &found->second;
    };
    const std::string stop =
        fmt::format("{}\n{}", run.problem, number_in(record.row, "iterations").value_or(0));
    const Run *same_problem = earlier(run.problem), *same_stop = earlier(stop);
    const Run* same_settings = earlier(stop + "\n" + run.setting);
    if (same_stop != nullptr) {
      compare(same_settings != nullptr ? *same_settings : *same_stop, run, agreement);
    } else if (same_problem != nullptr && std::abs(run.checks - same_problem->checks) > 1) {
      agreement.faults.push_back(fmt::format("{} stopped after {} checks, and {} after {}",
                                             record.path.string(), run.checks,
                                             same_problem->record.path.string(), same_problem->checks));
    }
  }
  return agreement;
}

}  // namespace gridsolve
