#include "io/config/config.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "io/config/problem.hpp"
#include "io/config/yaml.hpp"
#include "io/text/words.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

namespace fs = std::filesystem;

const Words kSections{"parameters", "grid",   "equation", "boundary",  "regions", "initial",
                      "exact",      "probes", "solver",   "execution", "output"};

void collect_files(Node& node, std::vector<Node*>& files) {
  for (Node& child : node.children) {
    if (child.key == "file" && child.kind == Node::kScalar && !child.text.empty()) files.push_back(&child);
    collect_files(child, files);
  }
}

// The names of the files that fields come from.
std::vector<Node*> input_names(Node& root) {
  std::vector<Node*> files;
  for (const char* name : {"equation", "boundary", "regions", "initial", "exact"}) {
    if (Node* section = root.find(name)) collect_files(*section, files);
  }
  return files;
}

// Links among the folders are followed, so that ".." means what it does to the system. The file's own name
// is kept, because its extension gives the format.
void anchor_inputs(Node& root, const fs::path& folder) {
  for (Node* name : input_names(root)) {
    const fs::path path = absolute(folder / name->text);
    std::error_code unreachable;  // reported on opening
    const fs::path parent = weakly_canonical(path.parent_path(), unreachable);
    name->text = unreachable ? path : parent / path.filename();
  }
}

void anchor_outputs(Node& root, const fs::path& folder) {
  Node* output = root.find("output");
  if (output == nullptr) return;
  for (Node& name : output->children) {
    if ((name.key == "file" || name.key == "png") && !name.text.empty()) name.text = folder / name.text;
  }
}

// A parameter that only --set defines, and nothing mentions, is a misspelling of one that matters.
void check_parameters_used(const Node& root) {
  const Node* section = root.find("parameters");
  if (section == nullptr) return;
  Words defined;
  for (const Node& parameter : section->children) {
    if (parameter.place != "--set") defined.push_back(parameter.key);
  }
  const auto mentions = [](const auto& self, const Node& node, const std::string& name) -> bool {
    const auto is_name_character = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const std::string text = " " + node.text + " ";
    for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
      if (!is_name_character(text[at - 1]) && !is_name_character(text[at + name.size()])) return true;
    }
    return std::ranges::any_of(node.children, [&](const Node& child) { return self(self, child, name); });
  };
  for (const Node& parameter : section->children) {
    if (parameter.place == "--set" && !mentions(mentions, root, parameter.key)) {
      parameter.refuse("no expression uses it" +
                       (defined.empty() ? "" : "; " + suggest(parameter.key, defined)));
    }
  }
}

void resolve(Node& root, const Config& config) {
  write_grid(root, config.problem.grid);
  root.entry("solver") = solver_section(config.solver);
  root.entry("execution") = execution_section(config.execution);
  root.entry("output").erase("file");
  root.entry("output").erase("png");
  std::erase_if(root.children,
                [](const Node& node) { return node.kind != Node::kScalar && node.children.empty(); });
  std::ranges::sort(root.children, {},
                    [](const Node& node) { return std::ranges::find(kSections, node.key); });
}

bool same_values(const Node* a, const Node* b) {
  if (a == nullptr || b == nullptr) return a == b;
  if (a->kind != b->kind || a->children.size() != b->children.size()) return false;
  for (std::size_t i = 0; i < a->children.size(); ++i) {
    const Node& child = a->children[i];
    if (!same_values(&child, a->kind == Node::kMap ? b->find(child.key) : &b->children[i])) return false;
  }
  return a->text == b->text;
}

}  // namespace

Node load_config(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  for (char piece[1 << 14]; stream && text.size() <= kLargestConfig;) {
    text.append(piece, stream.read(piece, sizeof piece).gcount());
  }
  if (!stream && !stream.eof()) throw InputError(file.string() + ": " + std::strerror(errno));
  if (text.starts_with("\x89HDF")) {
    throw InputError(file.string() + ": an HDF5 file, not a config; to carry on from it use --resume");
  }
  Node root = parse_yaml(text, file);
  if (root.kind == Node::kEmpty) root.refuse("the config is empty");
  // A pipe has no folder of its own.
  const fs::path folder = is_regular_file(file) && file != "/dev/stdin" ? file.parent_path() : "";
  anchor_inputs(root, folder);
  anchor_outputs(root, folder);
  return root;
}

Node built_in_plate() {
  return parse_yaml(
      "{grid: {nx: 1024, ny: 1024, centering: node}, boundary: {top: {value: 1}, all: {value: 0}}}",
      "the built-in plate");
}

Config read_config(Node root, const std::vector<Override>& overrides) {
  root.entries();
  for (const Override& change : overrides) apply_override(root, change);
  anchor_inputs(root, "");
  for (const char* name : {"solver", "execution", "output"}) root.entry(name);
  label_paths(root);
  root.with_keys(kSections);

  const Parameters parameters = read_parameters(root);
  check_parameters_used(root);
  Config config;
  config.solver = read_solver(root.at("solver"), parameters);
  config.execution = read_execution(root.at("execution"), parameters);
  config.typed_execution = root.at("execution");
  config.output = read_output(root.at("output"), parameters);
  config.problem = read_problem(root, parameters);
  for (const Node* name : input_names(root)) config.inputs[name->path] = name->text;
  resolve(root, config);
  config.resolved = std::move(root);
  return config;
}

std::optional<std::string> differing_section(const Node& a, const Node& b, const Words& sections) {
  std::array trees{a, b};
  for (Node& tree : trees) {
    for (Node* name : input_names(tree)) name->text.clear();
  }
  for (const std::string_view name : sections) {
    if (!same_values(trees[0].find(name), trees[1].find(name))) return std::string(name);
  }
  return std::nullopt;
}

}  // namespace gridsolve
