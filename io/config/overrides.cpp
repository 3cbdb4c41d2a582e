#include "io/config/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/config/values.hpp"
#include "io/config/yaml.hpp"
#include "io/text/number.hpp"
#include "io/text/words.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

void set_places(Node& node, const std::string& place) {
  node.place = place;
  for (Node& child : node.children) set_places(child, place);
}

std::vector<std::string> split_path(const Override& change) {
  std::vector<std::string> keys(1);
  for (const char c : change.path) {
    if (c == '.' || c == '[') {
      keys.emplace_back();
    } else if (c != ']') {
      keys.back() += c;
    }
  }
  if (keys.size() > kDeepestConfig || std::ranges::count(keys, "") > 0) {
    throw InputError(fmt::format("{}: {} is no path like solver.method", change.flag, excerpt(change.path)));
  }
  return keys;
}

// A list's items go by their name or their position.
Node& item_of(Node& list, const std::string& key, const Override& change) {
  Words names;
  for (Node& item : list.children) {
    const Node* name = item.find("name");
    if (name == nullptr) continue;
    if (name->text == key) return item;
    names.push_back(name->text);
  }
  const auto position = parse_integer(key);
  if (position && 0 <= *position && *position < std::ssize(list.children)) return list.children[*position];
  const std::string positions = fmt::format("a position from 0 to {}", std::ssize(list.children) - 1);
  names.push_back(positions);
  throw InputError(fmt::format("{}: {}: the list has no item {}; {}", change.flag, change.path, excerpt(key),
                               suggest(key, names)));
}

}  // namespace

Override flag_override(const std::string& flag, const std::string& path, const std::string& value) {
  return {flag, path, {.kind = Node::kScalar, .text = value, .place = flag}};
}

Override set_override(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("--set: expected key.path=value, not {}", excerpt(assignment)));
  }
  const std::string path(trim(assignment.substr(0, equals))), value(trim(assignment.substr(equals + 1)));
  Override change = flag_override("--set", path, value);
  if (value.empty() || value == "null" || value.find_first_of("{[\"'") == 0) {
    change.value = parse_yaml(value, "--set " + path);
    set_places(change.value, change.flag);
  }
  return change;
}

std::vector<Override> size_overrides(const std::string& size) {
  const Extent extent = read_extent(flag_override("--size", "", size).value);
  return {flag_override("--size", "grid.nx", std::to_string(extent.nx)),
          flag_override("--size", "grid.ny", std::to_string(extent.ny))};
}

void apply_override(Node& root, const Override& change) {
  const std::vector<std::string> keys = split_path(change);
  const bool removing = change.value.kind == Node::kEmpty;
  Node* node = &root;
  for (const std::string& key : keys) {
    if (node->kind == Node::kList) {
      Node& item = item_of(*node, key, change);
      if (removing && &key == &keys.back()) {
        node->children.erase(node->children.begin() + (&item - node->children.data()));
        return;
      }
      node = &item;
      continue;
    }
    const bool added = node->find(key) == nullptr;
    if (removing && (added || &key == &keys.back())) return node->erase(key);
    // An edge has one condition, so a new one takes the place of the old.
    if (added && keys[0] == "boundary" && std::ranges::count(kConditionKeys, key) > 0) {
      for (const std::string_view other : kConditionKeys) node->erase(other);
    }
    node = &node->entry(key);
    if (added) node->place = change.flag;
  }
  std::string key = std::move(node->key);
  *node = change.value;
  node->key = std::move(key);
}

}  // namespace gridsolve
