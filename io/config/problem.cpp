#include "io/config/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/config/values.hpp"
#include "io/fields/field_file.hpp"

namespace gridsolve {
namespace {

constexpr Index kMostPoints = Index{1} << 48;
const Words kCenterings{"cell", "node"};

// The first {file: ...} under a node.
const Node* first_file(const Node& node) {
  if (node.find("file") != nullptr) return &node;
  for (const Node& child : node.children) {
    if (const Node* found = first_file(child)) return found;
  }
  return nullptr;
}

// The node that gives each edge its conditions, or null where the edge is periodic.
std::array<const Node*, 4> edge_nodes(const Node& boundary) {
  boundary.with_keys({"left", "right", "bottom", "top", "all"});
  std::array<const Node*, 4> nodes{};
  for (int side = 0; side < 4; ++side) {
    const Node *own = boundary.find(kSideNames[side]), *opposite = boundary.find(kSideNames[side ^ 1]);
    if (own == nullptr && opposite != nullptr && opposite->is("periodic")) continue;
    const Node* node = own != nullptr ? own : boundary.find("all");
    if (node == nullptr) {
      boundary.refuse(fmt::format("the {0} edge has no condition; add '{0}' or 'all'", kSideNames[side]));
    }
    if (!node->is("periodic")) {
      nodes[side] = node;
    } else if (opposite != nullptr && !opposite->is("periodic")) {
      opposite->refuse(fmt::format("must be periodic too, as the {} edge is", kSideNames[side]));
    }
  }
  return nodes;
}

class ProblemReader {
 public:
  ProblemReader(const Node& root, const Parameters& parameters) : root_(root), parameters_(parameters) {}

  Problem read() {
    Problem problem;
    const std::array<const Node*, 4> edges = edge_nodes(root_.at("boundary"));
    problem.grid = read_grid(edges[kLeft] == nullptr, edges[kBottom] == nullptr);
    if (const Node* equation = root_.find("equation")) {
      equation->with_keys({"conductivity", "reaction", "source"});
      problem.conductivity = read_conductivity(*equation).value_or(Conductivity{});
      problem.reaction = field_at(*equation, "reaction").value_or(InputField{});
      problem.source = field_at(*equation, "source").value_or(InputField{});
    }
    for (const Side side : {kLeft, kRight, kBottom, kTop}) {
      if (edges[side] != nullptr) problem.edges[side] = read_edge(*edges[side], side);
    }
    if (const Node* regions = root_.find("regions")) {
      if (regions->kind == Node::kMap || regions->kind == Node::kScalar) {
        regions->refuse("expected a list; start each region with '- '");
      }
      for (const Node& region : regions->children) problem.regions.push_back(read_region(region));
    }
    problem.initial = field_at(root_, "initial").value_or(InputField{});
    problem.exact = field_at(root_, "exact");
    if (const Node* probes = root_.find("probes")) {
      for (const Node& probe : probes->entries()) {
        const auto [x, y] = read_pair(probe, parameters_);
        problem.probes.push_back({checked_name(probe.key, probe), x, y, probe.origin()});
      }
    }
    return problem;
  }

 private:
  Grid read_grid(bool periodic_x, bool periodic_y) {
    const Node absent{.place = root_.place, .path = "grid"};
    const Node& node = root_.find("grid") != nullptr ? root_.at("grid") : absent;
    node.with_keys({"nx", "ny", "width", "height", "origin", "centering"});
    size_ = {read_side(node, "nx", &Extent::nx), read_side(node, "ny", &Extent::ny)};
    if (size_.count() > kMostPoints) {
      node.refuse(fmt::format("{} is too large: the limit is 2^48 points", extent_text(size_)));
    }
    Grid grid{.size = size_, .periodic_x = periodic_x, .periodic_y = periodic_y};
    if (const Node* centering = node.find("centering")) {
      grid.centering = static_cast<Centering>(centering->choice(kCenterings));
    }
    const Index across = grid.intervals(size_.nx, periodic_x), up = grid.intervals(size_.ny, periodic_y);
    if (across == 0 || up == 0) {
      node.refuse(fmt::format("a grid of nodes needs 2 points each way, not {}; use 'centering: cell'",
                              extent_text(size_)));
    }
    if (const Node* width = node.find("width")) grid.width = read_positive(*width, parameters_);
    const Node* height = node.find("height");
    grid.height = height != nullptr ? read_positive(*height, parameters_)
                  : across == up    ? grid.width
                                    : grid.width * up / across;
    if (const Node* origin = node.find("origin")) grid.origin = read_pair(*origin, parameters_);
    if (!std::isnormal(grid.dx() * grid.dy()) || !std::isnormal(grid.width * grid.height)) {
      node.refuse("the width and height are too large or too small for float64; change the unit of length");
    }
    return grid;
  }

  Index read_side(const Node& grid, const char* key, Index Extent::*side) {
    if (const Node* count = grid.find(key)) return read_count(*count, parameters_, 1, kLongestSide);
    // An edge's array may be a single row, so it says nothing of the grid.
    for (const char* section : {"equation", "regions", "initial", "exact"}) {
      const Node* file = root_.find(section) != nullptr ? first_file(root_.at(section)) : nullptr;
      if (file != nullptr) return open(*file).shape().*side;
    }
    grid.refuse(
        fmt::format("'{}' is missing, and no input file gives the shape; add it, or use --size", key));
  }

  const FileField& open(const Node& node) {
    if (const auto found = files_.find(&node); found != files_.end()) return found->second;
    node.with_keys({"file", "dataset", "first_row", "color", "range"});
    FieldFile file{.path = node.at("file").scalar(), .origin = node.origin()};
    if (const Node* dataset = node.find("dataset")) file.dataset = dataset->scalar();
    if (const Node* row = node.find("first_row")) {
      file.first_row = static_cast<FirstRow>(row->choice({"bottom", "top"}));
    }
    if (const Node* color = node.find("color")) file.color = color->scalar();
    if (const Node* range = node.find("range")) file.range = read_pair(*range, parameters_);
    return files_.emplace(&node, file).first->second;
  }

  InputField read_field(const Node& node, std::optional<Side> edge = {}) {
    if (node.kind == Node::kMap) return edge ? open(node).on_edge(size_, *edge) : open(node).on_grid(size_);
    if (node.kind == Node::kList) node.refuse("expected a number, an expression or {file: NAME}, not a list");
    for (const char* extension : {".h5", ".npy", ".csv", ".txt", ".png"}) {
      if (node.text.ends_with(extension)) node.refuse(fmt::format("write {{file: {}}}", node.text));
    }
    return parse_expression(node.scalar(), parameters_, node.origin());
  }

  std::optional<InputField> field_at(const Node& parent, const char* key, std::optional<Side> edge = {}) {
    const Node* node = parent.find(key);
    return node != nullptr ? std::optional(read_field(*node, edge)) : std::nullopt;
  }

  std::optional<Conductivity> read_conductivity(const Node& parent) {
    const Node* node = parent.find("conductivity");
    if (node == nullptr) return std::nullopt;
    if (node->find("x") == nullptr && node->find("y") == nullptr) return Conductivity{read_field(*node)};
    node->with_keys({"x", "y"});
    return Conductivity{read_field(node->at("x")), read_field(node->at("y"))};
  }

  static auto condition_count(const Node& node) {
    return std::ranges::count_if(kConditionKeys, [&](auto key) { return node.find(key) != nullptr; });
  }

  Condition read_condition(const Node& node, std::optional<Side> edge = {}) {
    if (condition_count(node) > 1) node.refuse("give only one of value, flux and convection");
    Condition condition{field_at(node, "value", edge), field_at(node, "flux", edge)};
    if (const Node* convection = node.find("convection")) {
      convection->with_keys({"h", "ambient"});
      condition.convection = {read_field(convection->at("h"), edge),
                              read_field(convection->at("ambient"), edge)};
    }
    return condition;
  }

  static std::string read_name(const Node& parent) {
    const Node* name = parent.find("name");
    return name != nullptr ? checked_name(name->scalar(), *name) : "";
  }

  EdgeSegment read_segment(const Node& node, Side side) {
    if (node.kind == Node::kMap) node.with_keys({"name", "where", "value", "flux", "convection"});
    if (condition_count(node) == 0) {
      node.refuse("expected {value: U}, {flux: Q}, {convection: {h: H, ambient: U}} or periodic");
    }
    return {read_name(node), field_at(node, "where", side), read_condition(node, side), node.origin()};
  }

  std::vector<EdgeSegment> read_edge(const Node& node, Side side) {
    if (node.kind != Node::kList || node.children.empty()) return {read_segment(node, side)};
    std::vector<EdgeSegment> segments;
    for (const Node& segment : node.children) {
      if (!segments.empty() && !segments.back().where) {
        segment.refuse(
            "is never reached: the segment before it has no 'where', so it takes the rest of the edge");
      }
      segments.push_back(read_segment(segment, side));
    }
    return segments;
  }

  Region read_region(const Node& node) {
    node.with_keys({"name", "where", "conductivity", "reaction", "source", "total_source", "value",
                    "inactive", "flux", "convection"});
    Region region{.name = read_name(node),
                  .where = read_field(node.at("where")),
                  .conductivity = read_conductivity(node),
                  .reaction = field_at(node, "reaction"),
                  .source = field_at(node, "source"),
                  .condition = read_condition(node),
                  .origin = node.origin()};
    if (const Node* total = node.find("total_source")) region.total_source = read_number(*total, parameters_);
    if (const Node* inactive = node.find("inactive")) region.inactive = inactive->boolean();
    if (region.source && region.total_source) node.refuse("give only one of source and total_source");
    if (region.inactive && region.condition.value) node.refuse("cannot be both inactive and held at a value");
    if (!region.inactive && (region.condition.flux || region.condition.convection)) {
      node.refuse("flux and convection act on the surface of a hole, so they need 'inactive: true'");
    }
    return region;
  }

  const Node& root_;
  const Parameters& parameters_;
  Extent size_;
  std::map<const Node*, FileField> files_;
};

}  // namespace

Parameters read_parameters(const Node& root) {
  Parameters parameters;
  if (const Node* section = root.find("parameters")) {
    for (const Node& node : section->entries()) {
      check_parameter_name(node.key, node.origin());
      parameters.emplace(node.key, read_number(node, parameters));
    }
  }
  return parameters;
}

Problem read_problem(const Node& root, const Parameters& parameters) {
  return ProblemReader(root, parameters).read();
}

void write_grid(Node& root, const Grid& grid) {
  Node& node = root.entry("grid");
  node.set("nx", std::to_string(grid.size.nx));
  node.set("ny", std::to_string(grid.size.ny));
  if (node.find("width") == nullptr) node.set("width", number_text(grid.width));
  if (node.find("height") == nullptr) node.set("height", number_text(grid.height));
  node.set("centering", std::string(kCenterings[static_cast<int>(grid.centering)]));
}

}  // namespace gridsolve
