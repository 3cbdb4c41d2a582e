#include "io/config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "io/text/words.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

constexpr std::size_t kLargestTree = 64 << 20;  // bytes, with aliases expanded

std::size_t bytes_of(const Node& node) {
  std::size_t bytes = sizeof node + node.text.size() + node.key.size() + node.place.size();
  for (const Node& child : node.children) bytes += bytes_of(child);
  return bytes;
}

// Turns a map's alternating keys and values into entries.
void pair_entries(Node& map) {
  std::vector<Node> entries, merged;
  std::set<std::string> seen;
  for (std::size_t i = 0; i + 1 < map.children.size(); i += 2) {
    const Node& key = map.children[i];
    Node& value = map.children[i + 1];
    if (key.kind != Node::kScalar) key.refuse("a key must be a plain name");
    if (value.kind == Node::kEmpty && i > 0 && key.text.find_first_not_of("0123456789eE+-") > 0) {
      key.refuse(
          fmt::format("{}: a comma splits its value before {}; write numbers with a decimal point, and "
                      "expressions in quotes",
                      map.children[i - 2].text, excerpt(key.text)));
    }
    if (!seen.insert(key.text).second) key.refuse("duplicate key " + excerpt(key.text));
    value.key = key.text;
    value.place = key.place;
    if (key.text != "<<") {
      entries.push_back(std::move(value));
    } else {
      merged = value.kind == Node::kList ? std::move(value.children) : std::vector{std::move(value)};
    }
  }
  for (const Node& source : merged) {
    std::ranges::copy_if(source.entries(), std::back_inserter(entries),
                         [&](const Node& entry) { return seen.insert(entry.key).second; });
  }
  map.children = std::move(entries);
}

// yaml-cpp's own tree takes duplicate keys and alias cycles, so this one is built from its events.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const std::string& name) : name_(name) {}

  Node root;

  void OnDocumentStart(const YAML::Mark&) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(Node::kEmpty, mark), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::kScalar, mark);
    if (tag.size() > 1 && tag[0] == '!') node.refuse("text that starts with ! needs quotes");
    if (value.find('\0') != std::string::npos) node.refuse("text may not hold a NUL character");
    node.text = value;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) make(Node::kEmpty, mark).refuse("an alias cycle: a value contains itself");
    charge(bytes_of(found->second));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(make(Node::kList, mark), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(make(Node::kMap, mark), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  Node make(Node::Kind kind, const YAML::Mark& mark) {
    charge(sizeof(Node));
    return {.kind = kind, .place = fmt::format("{}:{}", name_, mark.line + 1)};
  }

 private:
  void charge(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > kLargestTree) {
      throw InputError(fmt::format("{}: too large: with its aliases expanded it passes the limit of {} MiB",
                                   name_, kLargestTree >> 20));
    }
  }

  void open(Node node, YAML::anchor_t anchor) {
    if (open_.size() == kDeepestConfig) {
      node.refuse(fmt::format("nested too deep: the limit is {} levels", kDeepestConfig));
    }
    open_.emplace_back(std::move(node), anchor);
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == Node::kMap) pair_entries(node);
    add(std::move(node), anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(bytes_of(node));
      anchors_[anchor] = node;
    }
    if (!open_.empty()) {
      open_.back().first.children.push_back(std::move(node));
    } else if (root.kind == Node::kEmpty) {
      root = std::move(node);
    } else if (node.kind != Node::kEmpty) {
      node.refuse("a second YAML document starts here; a config has one");
    }
  }

  const std::string& name_;
  std::vector<std::pair<Node, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t bytes_ = 0;
};

// yaml-cpp takes no lone CR for a line's end, and text pasted from a page has no-break spaces.
std::string with_plain_blanks(std::string_view text) {
  if (text.find('\0') != std::string::npos) return std::string(text);  // UTF-16, which it decodes itself
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text.starts_with(kNoBreakSpace)) {
      plain += ' ';
      text.remove_prefix(1);
    } else if (!text.starts_with("\r\n")) {
      plain += text[0] == '\r' ? '\n' : text[0];
    }
  }
  return plain;
}

std::string advice_for(const std::string& text, const YAML::Exception& error) {
  if (text.find("```") != std::string::npos) return "; remove the ``` lines";
  if (text.find("\n\t") != std::string::npos) return "; indent with spaces, not tabs";
  if (error.msg.find("escape") != std::string::npos) return "; put a path with backslashes in single quotes";
  if (error.msg == YAML::ErrorMsg::MAP_VALUE)
    return "; check the indentation, and quote a value that has a colon";
  return "";
}

void emit_text(YAML::Emitter& out, const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_.+-").find(c) < 4;
  };
  if (!std::ranges::all_of(text, plain)) out << YAML::DoubleQuoted;
  out << text;
}

void emit(YAML::Emitter& out, const Node& node, int depth) {
  if (node.kind == Node::kScalar) return emit_text(out, node.text);
  if (depth >= 2 || node.children.empty()) out << YAML::Flow;
  out << (node.kind == Node::kList ? YAML::BeginSeq : YAML::BeginMap);
  for (const Node& child : node.children) {
    if (node.kind == Node::kMap) emit_text(out, child.key);
    emit(out, child, depth + 1);
  }
  out << (node.kind == Node::kList ? YAML::EndSeq : YAML::EndMap);
}

}  // namespace

Node parse_yaml(const std::string& text, const std::string& name) {
  if (text.size() > kLargestConfig) {
    throw InputError(
        fmt::format("{}: too large: a config may have at most {} MiB", name, kLargestConfig >> 20));
  }
  std::istringstream stream(with_plain_blanks(text));
  TreeBuilder builder(name);
  try {
    YAML::Parser parser(stream);
    // Empty documents are harmless, but yaml-cpp finds them without end at a stray comma.
    for (int documents = 1; parser.HandleNextDocument(builder); ++documents) {
      if (documents > 8) throw InputError(name + ": not valid YAML: stray text outside any key");
    }
  } catch (const YAML::Exception& error) {
    builder.make(Node::kEmpty, error.mark).refuse("not valid YAML: " + error.msg + advice_for(text, error));
  }
  if (builder.root.kind == Node::kEmpty) builder.root.place = name;
  return std::move(builder.root);
}

std::string emit_yaml(const Node& root) {
  YAML::Emitter out;
  emit(out, root, 0);
  return std::string(out.c_str()) + "\n";
}

}  // namespace gridsolve
