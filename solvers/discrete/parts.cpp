#include "solvers/discrete/parts.hpp"

#include <limits>

#include "solvers/system.hpp"

namespace gridsolve {
namespace {

// Union-find, in which a set goes by its lowest member. 0 is never joined.
class Sets {
 public:
  Label add() {
    if (std::ssize(parent_) == std::numeric_limits<Label>::max()) refuse("regions", "the holes are too many");
    parent_.push_back(static_cast<Label>(parent_.size()));
    return parent_.back();
  }

  void join(Label a, Label b) {
    if (a == 0 || b == 0) return;
    a = root(a);
    b = root(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }

  // Each member's set, counting sets from 1. Parents are lower than their children, so one pass does it.
  std::vector<Label> number(Label& count) && {
    for (Label i = 1; i < std::ssize(parent_); ++i)
      parent_[i] = parent_[i] == i ? ++count : parent_[parent_[i]];
    return std::move(parent_);
  }

 private:
  Label root(Label i) {
    while (parent_[i] != i) i = parent_[i] = parent_[parent_[i]];
    return i;
  }

  std::vector<Label> parent_{0};
};

void join_rows(const RunMap::Row& lower, const RunMap::Row& upper, Sets& sets) {
  for (auto a = lower.begin(), b = upper.begin(); a != lower.end();) {
    sets.join(a->label, b->label);
    const auto end = std::min(a->end, b->end);
    a += a->end == end ? 1 : 0;
    b += b->end == end ? 1 : 0;
  }
}

void relabel(RunMap& map, const std::vector<Label>& fresh) {
  map.fill = fresh[map.fill];
  parallel_for(std::ssize(map.rows), [&](Index y) {
    RunMap::Row row;
    row.reserve(map.rows[y].size());
    for (const auto [end, label] : map.rows[y]) RunMap::extend(row, end, fresh[label]);
    map.rows[y] = RunMap::Row(row.begin(), row.end());
  });
}

}  // namespace

Parts connected_parts(const Medium& medium) {
  if (medium.domain_points == 0) return {};
  if (!medium.has_holes) return {{{}, 1}, 1};
  const Topology& topology = medium.mesh.topology;
  Parts parts{{std::vector<RunMap::Row>(topology.y.size)}};
  std::vector<RunMap::Row>& rows = parts.labels.rows;
  Sets sets;
  for (Index y = 0; y < topology.y.size; ++y) {
    RunMap::Row& row = rows[y];
    row.reserve(medium.regions.labels.rows[y].size());
    for (const auto [end, cover] : medium.regions.labels.rows[y]) {
      const Label before = row.empty() ? 0 : row.back().label;
      RunMap::extend(row, end,
                     medium.cover(cover).role != Role::kDomain ? 0
                     : before != 0                             ? before
                                                               : sets.add());
    }
    if (topology.x.periodic) sets.join(row.front().label, row.back().label);
    if (y > 0) join_rows(rows[y - 1], row, sets);
  }
  if (topology.y.periodic) join_rows(rows.back(), rows.front(), sets);
  relabel(parts.labels, std::move(sets).number(parts.count));
  return parts;
}

Parts select_parts(Parts parts, const std::vector<bool>& kept) {
  std::vector<Label> fresh(parts.count + 1);
  parts.count = 0;
  for (Label label = 1; label < std::ssize(fresh); ++label) fresh[label] = kept[label] ? ++parts.count : 0;
  if (parts.count == 0) return {};
  relabel(parts.labels, fresh);
  return parts;
}

}  // namespace gridsolve
