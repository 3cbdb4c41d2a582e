#include "solvers/discrete/parts.hpp"

#include <limits>

#include "solvers/system.hpp"

namespace gridsolve {
namespace {

// Union-find, in which a set goes by its lowest member. 0 is never joined.
class Sets {
 public:
  Label add() {
    if (parent_.size() == std::numeric_limits<Label>::max()) refuse("regions", "the holes are too many");
    const auto member = static_cast<Label>(parent_.size());
    parent_.push_back(member);
    return member;
  }

  void join(Label a, Label b) {
    if (a == 0 || b == 0 || a == b) return;
    a = root(a);
    b = root(b);
    parent_.set(std::max(a, b), std::min(a, b));
  }

  // Each member's set, counting sets from 1. Parents are lower than their children, so one pass does it.
  Spool<Label> number(Label& count) && {
    for (Label i = 1; i < parent_.size(); ++i)
      parent_.set(i, parent_[i] == i ? ++count : parent_[parent_[i]]);
    return std::move(parent_);
  }

 private:
  Label root(Label i) {
    for (Label parent = parent_[i]; parent != i; parent = parent_[i]) {
      const Label grandparent = parent_[parent];
      parent_.set(i, grandparent);
      i = grandparent;
    }
    return i;
  }

  Spool<Label> parent_{1};
};

// Calls visit(lower label, upper label) wherever two stretches touch. It may change the upper one.
void for_each_contact(const RunMap::Row& lower, RunMap::Row& upper, auto visit) {
  auto b = upper.begin();
  for (auto a = lower.begin(); a != lower.end();) {
    visit(a->label, b->label);
    const auto end = std::min(a->end, b->end);
    a += a->end == end ? 1 : 0;
    b += b->end == end ? 1 : 0;
  }
}

// Gives each run of the domain a member of its part's set: that of a run below it, or else a new one.
RunMap::Row label_row(const Medium& medium, Index y, const RunMap::Row& below, Sets& sets) {
  constexpr Label kUnknown = -1;
  RunMap::Row row;
  for (const auto [end, cover] : medium.regions.labels.row(y)) {
    RunMap::extend(row, end, medium.cover(cover).role == Role::kDomain ? kUnknown : 0);
  }
  for_each_contact(below, row, [&](Label lower, Label& upper) {
    if (upper == kUnknown && lower != 0) upper = lower;
    sets.join(lower, upper);
  });
  for (RunMap::Stretch& stretch : row) {
    if (stretch.label == kUnknown) stretch.label = sets.add();
  }
  if (medium.mesh.topology.x.periodic) sets.join(row.front().label, row.back().label);
  return row;
}

RunMap relabelled(const RunMap& map, const Spool<Label>& fresh) {
  if (map.rows() == 0) return RunMap(fresh[map.at(0, 0)]);
  RunMap result;
  const auto relabel_row = [&](Index y) {
    RunMap::Row row;
    for (const auto [end, label] : map.row(y)) RunMap::extend(row, end, fresh[label]);
    return row;
  };
  parallel_in_order(map.rows(), relabel_row, [&](const RunMap::Row& row) { result.add_row(row); });
  return result;
}

}  // namespace

Parts connected_parts(const Medium& medium) {
  if (medium.domain_points == 0) return {};
  if (!medium.has_holes) return {RunMap(1), 1};
  const Axis axis = medium.mesh.topology.y;
  Sets sets;
  RunMap members;
  RunMap::Row row;
  for (Index y = 0; y < axis.size; ++y) members.add_row(row = label_row(medium, y, row, sets));
  if (axis.periodic) for_each_contact(members.row(0), row, [&](Label a, Label b) { sets.join(a, b); });
  Parts parts;
  parts.labels = relabelled(members, std::move(sets).number(parts.count));
  return parts;
}

Parts select_parts(const Parts& parts, const std::function<bool(Label)>& keep) {
  Parts kept;
  Spool<Label> fresh(parts.count + 1);
  for (Label label = 1; label <= parts.count; ++label) {
    if (keep(label)) fresh.set(label, ++kept.count);
  }
  if (kept.count > 0) kept.labels = relabelled(parts.labels, fresh);
  return kept;
}

}  // namespace gridsolve
