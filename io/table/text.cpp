#include "io/table/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "io/text/words.hpp"

namespace gridsolve {
namespace {

using Cells = std::vector<std::vector<std::string>>;

struct Column {
  const char *name, *heading;
  bool only_if_varied = false;
};

// A star marks what is modelled.
constexpr Column kColumns[] = {
    {"rank", "rank"},
    {"status", "status", true},
    {"size", "size"},
    {"method", "method"},
    {"precision", "precision", true},
    {"backend", "backend", true},
    {"layout", "layout"},
    {"block", "block"},
    {"threads", "threads"},
    {"cuda_threads", "cuda_threads"},
    {"fuse", "fuse"},
    {"partition", "partition", true},
    {"coefficients", "coefficients", true},
    {"simd", "simd", true},
    {"iterations", "iterations", true},
    {"seconds_solve", "seconds"},
    {"seconds_solve_spread", "spread"},
    {"glups", "glups"},
    {"arithmetic_intensity", "flop/B*"},
    {"halo_bytes", "halo*"},
    {"shared_cache_lines", "shared_lines*"},
    {"roofline_fraction", "of_roof*"},
    {"file", "file"},
};

// A name that holds control characters must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return text;
}

std::string shown(const Facts& facts, const std::string& name, int digits) {
  const auto found = facts.find(name);
  if (found == facts.end()) return "-";
  if (const auto text = text_in(facts, name)) return printable(*text);
  if (const auto* list = std::get_if<std::vector<double>>(&found->second)) {
    return fmt::format("{:.4g}", fmt::join(*list, " "));
  }
  const double number = number_in(facts, name).value_or(0);
  if (name.find('.') == std::string::npos) {
    if (name.starts_with("bytes") || name.ends_with("_bytes")) return format_bytes(number);
    if (name.ends_with("_spread") || name.ends_with("_fraction")) return fmt::format("{:.0f}%", 100 * number);
  }
  if (const auto* whole = std::get_if<std::int64_t>(&found->second)) return fmt::to_string(*whole);
  return fmt::format("{:.{}g}", number, digits);
}

std::string aligned(const Cells& cells) {
  std::vector<std::size_t> widths;
  for (const auto& line : cells) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t i = 0; i + 1 < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size() + 2);
  }
  std::string text;
  for (const auto& line : cells) {
    for (std::size_t i = 0; i + 1 < line.size(); ++i) text += fmt::format("{:<{}}", line[i], widths[i]);
    text += line.back() + "\n";
  }
  return text;
}

}  // namespace

std::string summary_text(const Record& record) {
  Facts left = record.row;
  Cells cells;
  std::string last_title;
  const auto move = [&](const std::string& title, const std::string& name, std::size_t prefix, int digits) {
    if (!left.contains(name)) return;
    cells.push_back(
        {title == last_title ? "" : title, printable(name.substr(prefix)), shown(left, name, digits)});
    last_title = title;
    left.erase(name);
  };
  const auto move_all = [&](const std::string& title, const std::string& names, int digits) {
    std::istringstream words(names);
    for (std::string name; words >> name;) move(title, name, 0, digits);
  };
  const auto move_prefixed = [&](const std::string& title, std::string_view prefix) {
    for (const auto& fact : record.row) {
      if (fact.first.starts_with(prefix)) move(title, fact.first, prefix.size(), 8);
    }
  };
  for (const char* name : {"format_version", "modelled", "nx", "ny"}) left.erase(name);
  move_all("run",
           "file status reason iterations residual accuracy size centering method precision stop omega "
           "hierarchy levels acceleration hierarchy_precision",
           4);
  move_all("execution",
           "backend layout block transposed fuse partition coefficients threads cuda_threads simd ranks", 4);
  move_all("machine", "processor gpu thread_cpus compiler version", 4);
  move_all("results", "min max mean integral balance error_max error_l2", 8);
  move_prefixed("inflow", kFluxPrefix);
  move_prefixed("probes", kProbePrefix);
  move_all("measured",
           "seconds_setup seconds_solve seconds_solve_min seconds_solve_spread repeat seconds_io "
           "seconds_per_thread "
           "updates glups peak_memory_bytes cycles instructions cache_references cache_misses",
           4);
  move_all("modelled", text_in(record.row, "modelled").value_or(""), 4);
  move_all("roofline", "bound roofline_gflops roofline_fraction", 4);
  move_prefixed("other", "");
  return aligned(cells);
}

std::string table_text(std::span<const Record> records) {
  Cells cells(records.size() + 1);
  bool modelled = false;
  for (const auto& [name, heading, only_if_varied] : kColumns) {
    std::vector<std::string> column;
    for (const Record& record : records) column.push_back(shown(record.row, name, 4));
    const bool same = std::ranges::count(column, column.front()) == std::ssize(column);
    const bool trouble = column.front() == "interrupted" || column.front() == "not-converged";
    if (same && !trouble && (only_if_varied || column.front() == "-")) continue;
    modelled = modelled || std::string_view(heading).ends_with('*');
    cells[0].emplace_back(heading);
    for (std::size_t i = 0; i < column.size(); ++i) cells[i + 1].push_back(column[i]);
  }
  return aligned(cells) + (modelled ? "* modelled\n" : "");
}

std::string machine_text(const Machine& machine) {
  const auto of = [&](const char* name) { return shown(machine.processor, name, 4); };
  const auto cache = [&](const char* name) {
    const double kib = number_in(machine.processor, name).value_or(0) / 1024;
    return kib < 1024 ? fmt::format("{} KiB", kib) : fmt::format("{} MiB", kib / 1024);
  };
  const auto listed = [](const std::vector<std::string>& names) {
    return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
  };
  Cells parts{
      {"processor", of("processor")},
      {"cores",
       fmt::format("{}, with {} CPUs; runs take {} threads", of("cores"), of("cpus"), of("threads"))},
      {"caches", fmt::format("L1 {}, L2 {}, L3 {}", cache("l1_bytes"), cache("l2_bytes"), cache("l3_bytes"))},
      {"memory", of("memory_bytes")},
      {"SIMD targets", listed(machine.simd_targets)},
      {"perf events", listed(machine.hardware_events)}};
  for (const Facts& gpu : machine.gpus) {
    parts.push_back({"GPU", shown(gpu, "name", 4)});
    for (const auto& fact : gpu) {
      if (fact.first != "name") parts.push_back({"", fact.first + " " + shown(gpu, fact.first, 4)});
    }
  }
  if (machine.gpus.empty()) parts.push_back({"GPUs", "none"});

  Cells ceilings;
  for (const auto& [name, label] : {std::pair{"threads", "measured ceilings, on so many threads"},
                                    {"memory_gb_per_s", "memory bandwidth, GB/s"},
                                    {"l3_gb_per_s", "L3 bandwidth, GB/s"},
                                    {"l2_gb_per_s", "L2 bandwidth, GB/s"},
                                    {"gflops_float64", "float64 arithmetic without FMA, GFLOP/s"},
                                    {"gflops_float32", "float32 arithmetic without FMA, GFLOP/s"}}) {
    ceilings.push_back({label});
    for (const Facts& team : machine.ceilings) ceilings.back().push_back(shown(team, name, 4));
  }
  return aligned(parts) + "\n" + aligned(ceilings);
}

}  // namespace gridsolve
