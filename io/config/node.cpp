#include "io/config/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/text/words.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

constexpr std::size_t kLongestPath = 200;

}  // namespace

void Node::refuse(const std::string& why) const { throw InputError(origin() + ": " + why); }

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return kind == kMap && found != children.end() ? &*found : nullptr;
}

Node* Node::find(std::string_view name) { return const_cast<Node*>(std::as_const(*this).find(name)); }

const Node& Node::at(std::string_view name) const {
  const Node* child = find(name);
  if (child == nullptr) refuse(fmt::format("'{}' is missing", name));
  return *child;
}

const std::vector<Node>& Node::entries() const {
  if (kind == kList) refuse("expected keys with values, not a list");
  if (kind == kScalar) {
    const bool cramped = text.find_first_of(":=") != std::string::npos;
    refuse(fmt::format("expected keys with values, not {}{}", excerpt(text),
                       cramped ? "; write each as 'key: value', with a space after the colon" : ""));
  }
  return children;
}

const Node& Node::with_keys(const Words& valid) const {
  for (const Node& child : entries()) {
    if (std::ranges::count(valid, child.key) == 0) child.refuse("unknown key; " + suggest(child.key, valid));
  }
  return *this;
}

const std::string& Node::scalar() const {
  if (kind == kEmpty) refuse("has no value (text that starts with # needs quotes)");
  if (kind != kScalar)
    refuse(fmt::format("expected a single value, not a {}", kind == kList ? "list" : "map"));
  return text;
}

bool Node::is(std::string_view word) const {
  std::string typed = lowercase(trim(text));
  std::ranges::replace_if(
      typed, [](char c) { return c == '_' || c == ' '; }, '-');
  return kind == kScalar && typed == word;
}

std::size_t Node::choice(const Words& valid) const {
  const auto found = std::ranges::find_if(valid, [&](std::string_view word) { return is(word); });
  if (found == valid.end())
    refuse(fmt::format("unknown value {}; {}", excerpt(scalar()), suggest(text, valid)));
  return found - valid.begin();
}

bool Node::boolean() const { return choice({"true", "false", "yes", "no", "on", "off"}) % 2 == 0; }

Node& Node::entry(std::string_view name) {
  if (Node* child = find(name)) return *child;
  if (kind != kMap) children.clear();
  kind = kMap;
  text.clear();
  return children.emplace_back(Node{.key = std::string(name), .place = place});
}

void Node::set(std::string_view name, const std::string& value) {
  Node& child = entry(name);
  child.kind = kScalar;
  child.text = value;
  child.children.clear();
}

void Node::erase(std::string_view name) {
  if (kind == kMap) std::erase_if(children, [&](const Node& child) { return child.key == name; });
}

void label_paths(Node& node) {
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    Node& child = node.children[i];
    child.path = node.kind == Node::kList ? fmt::format("{}[{}]", node.path, i)
                 : node.path.empty()      ? child.key
                                          : node.path + "." + child.key;
    child.path.resize(std::min(child.path.size(), kLongestPath));
    label_paths(child);
  }
}

}  // namespace gridsolve
