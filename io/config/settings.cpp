#include "io/config/settings.hpp"

#include "io/config/values.hpp"
#include "io/text/words.hpp"
#include "layouts/all.hpp"

namespace gridsolve {
namespace {

constexpr Index kMostIterations = Index{1} << 53, kMostThreads = 4096, kDeepestFuse = 1024;

// In the order of their enumerators.
const Words kMethods{"multigrid", "jacobi", "gauss-seidel", "red-black", "sor"};
const Words kPrecisions{"float64", "float32"};
const Words kNorms{"residual", "max-change", "mean-change", "l2-change"};
const Words kBackends{"cpu", "cuda"};
const Words kPartitions{"tiles", "strips"};
const Words kCoefficients{"auto", "stored"};

template <class Enum>
void read_choice(const Node& section, const char* key, const Words& words, Enum& value) {
  if (const Node* node = section.find(key)) value = static_cast<Enum>(node->choice(words));
}

template <class Enum>
std::string word_for(Enum value, const Words& words) {
  return std::string(words[static_cast<std::size_t>(value)]);
}

// The entry, unless it is left out or `auto`.
const Node* chosen(const Node& section, const char* key) {
  const Node* node = section.find(key);
  return node != nullptr && !node->is("auto") ? node : nullptr;
}

std::optional<std::filesystem::path> read_path(const Node& section, const char* key) {
  const Node* node = section.find(key);
  if (node == nullptr) return std::nullopt;
  if (node->scalar().empty()) node->refuse("the file name is empty");
  return node->text;
}

}  // namespace

SolverSettings read_solver(const Node& section, const Parameters& parameters) {
  section.with_keys(
      {"method", "omega", "precision", "stop", "tolerance", "max_iterations", "check_every", "sweeps"});
  SolverSettings solver;
  read_choice(section, "method", kMethods, solver.method);
  read_choice(section, "precision", kPrecisions, solver.precision);
  read_choice(section, "stop", kNorms, solver.stop);
  if (const Node* node = chosen(section, "omega")) {
    solver.omega = read_number(*node, parameters);
    if (*solver.omega <= 0 || *solver.omega >= 2) node->refuse("must lie between 0 and 2, or be auto");
  }
  solver.optimal_omega = !solver.omega && section.find("omega") != nullptr;
  if (const Node* node = chosen(section, "tolerance")) solver.tolerance = read_positive(*node, parameters);
  if (const Node* node = chosen(section, "max_iterations")) {
    solver.max_iterations = read_count(*node, parameters, 1, kMostIterations);
  }
  if (const Node* node = chosen(section, "check_every")) {
    solver.check_every = read_count(*node, parameters, 1, kMostIterations);
  }
  if (const Node* node = section.find("sweeps"))
    solver.sweeps = read_count(*node, parameters, 0, kMostIterations);
  return solver;
}

ExecutionSettings read_execution(const Node& section, const Parameters& parameters) {
  section.with_keys(
      {"backend", "threads", "layout", "block", "fuse", "partition", "coefficients", "simd", "cuda_threads"});
  ExecutionSettings execution;
  read_choice(section, "backend", kBackends, execution.backend);
  read_choice(section, "partition", kPartitions, execution.partition);
  read_choice(section, "coefficients", kCoefficients, execution.stored_coefficients);
  if (const Node* node = section.find("layout")) {
    execution.layout = kLayoutNames[node->choice({kLayoutNames.begin(), kLayoutNames.end()})];
  }
  if (const Node* node = chosen(section, "threads")) {
    execution.threads = read_count(*node, parameters, 1, kMostThreads);
  }
  if (const Node* node = chosen(section, "fuse"))
    execution.fuse = read_count(*node, parameters, 1, kDeepestFuse);
  if (const Node* node = chosen(section, "block")) execution.block = read_extent(*node);
  if (const Node* node = chosen(section, "cuda_threads")) execution.cuda_threads = read_extent(*node);
  if (const Node* node = chosen(section, "simd")) execution.simd = lowercase(trim(node->scalar()));
  return execution;
}

OutputSettings read_output(const Node& section, const Parameters& parameters) {
  section.with_keys({"file", "field", "extra", "png", "checkpoint_seconds"});
  OutputSettings output{read_path(section, "file"), read_path(section, "png")};
  if (const Node* node = section.find("field")) output.field = node->boolean();
  if (const Node* node = section.find("extra")) {
    for (const Node& item : node->kind == Node::kList ? node->children : std::vector{*node}) {
      (item.choice({"flux", "regions"}) == 0 ? output.flux : output.regions) = true;
    }
  }
  if (const Node* node = section.find("checkpoint_seconds")) {
    output.checkpoint_seconds = read_number(*node, parameters);
    if (output.checkpoint_seconds < 0) node->refuse("cannot be negative; 0 turns checkpoints off");
  }
  return output;
}

std::string name_of(Norm norm) { return word_for(norm, kNorms); }

Node solver_section(const SolverSettings& solver) {
  Node node{.key = "solver"};
  node.set("method", word_for(solver.method, kMethods));
  if (solver.omega || solver.optimal_omega)
    node.set("omega", solver.omega ? number_text(*solver.omega) : "auto");
  node.set("precision", word_for(solver.precision, kPrecisions));
  node.set("stop", word_for(solver.stop, kNorms));
  if (solver.tolerance) node.set("tolerance", number_text(*solver.tolerance));
  if (solver.max_iterations) node.set("max_iterations", std::to_string(*solver.max_iterations));
  if (solver.check_every) node.set("check_every", std::to_string(*solver.check_every));
  if (solver.sweeps) node.set("sweeps", std::to_string(*solver.sweeps));
  return node;
}

Node execution_section(const ExecutionSettings& execution) {
  const auto count = [](std::optional<int> value) { return value ? std::to_string(*value) : "auto"; };
  const auto shape = [](std::optional<Extent> value) { return value ? extent_text(*value) : "auto"; };
  Node node{.key = "execution"};
  node.set("backend", word_for(execution.backend, kBackends));
  node.set("threads", count(execution.threads));
  node.set("layout", execution.layout);
  node.set("block", shape(execution.block));
  node.set("fuse", count(execution.fuse));
  node.set("partition", word_for(execution.partition, kPartitions));
  node.set("coefficients", word_for(execution.stored_coefficients, kCoefficients));
  node.set("simd", execution.simd.value_or("auto"));
  node.set("cuda_threads", shape(execution.cuda_threads));
  return node;
}

}  // namespace gridsolve
