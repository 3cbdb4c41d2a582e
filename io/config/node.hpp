// A config as a tree of text, in which every part knows where it was typed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridsolve {

using Words = std::vector<std::string_view>;

struct Node {
  enum Kind { kEmpty, kScalar, kList, kMap };

  Kind kind = kEmpty;
  std::string text = {};            // of a scalar
  std::vector<Node> children = {};  // in the order typed
  std::string key = {};             // under which a map holds it
  std::string place = {};           // "wall.yaml:7" or "--size"
  std::string path = {};            // "regions[0].where", once label_paths has run

  std::string origin() const { return path.empty() ? place : place + ": " + path; }
  // Throws InputError, starting with the origin. So do the members below, when the node is not as they need.
  [[noreturn]] void refuse(const std::string& why) const;

  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  const Node& at(std::string_view name) const;
  // A map's entries. An empty node has none.
  const std::vector<Node>& entries() const;
  // The same node, which must be a map of no other keys than these.
  const Node& with_keys(const Words& valid) const;

  const std::string& scalar() const;
  bool is(std::string_view word) const;
  // Which of the words it is, whatever the case, and with _ or a space for -.
  std::size_t choice(const Words& valid) const;
  bool boolean() const;

  // The entry of that name, added if need be. A node that is no map becomes one.
  Node& entry(std::string_view name);
  void set(std::string_view name, const std::string& value);
  void erase(std::string_view name);
};

// Fills in the path of everything under `node`.
void label_paths(Node& node);

}  // namespace gridsolve
