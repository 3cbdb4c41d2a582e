#include "solvers/discrete/overview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "solvers/discrete/faces.hpp"
#include "solvers/discrete/supply.hpp"
#include "solvers/scratch.hpp"
#include "solvers/system.hpp"

namespace gridsolve {
namespace {

// What the faces show, whatever the order in which they are met.
struct Contacts {
  static constexpr int kAnchor = 4;

  Spool<std::uint8_t> touched;  // by part: a bit for each Side, and one for anything that anchors it
  std::set<const EdgeSegment*> used = {};
  Index fixed_nodes = 0;

  void touch(Label part, int what) { touched.set(part, touched[part] | 1 << what); }
  bool touches(Label part, int what) const { return (touched[part] >> what & 1) != 0; }
};

Contacts find_contacts(const Medium& medium, const Parts& parts) {
  Contacts contacts{Spool<std::uint8_t>(parts.count + 1)};
  std::mutex mutex;
  const std::vector<Rect> areas = areas_with_faces(medium);
  parallel_for(std::ssize(areas), [&](Index i) {
    const std::vector<Face> faces = faces_of(medium, areas[i]);
    const Index fixed = std::ssize(fixed_nodes(medium, areas[i]));
    const std::lock_guard lock(mutex);
    contacts.fixed_nodes += fixed;
    for (const Face& face : faces) {
      const Label part = parts.labels.at(face.x, face.y);
      if (face.h > 0) contacts.touch(part, Contacts::kAnchor);
      if (face.segment == nullptr) continue;
      contacts.touch(part, face.side);
      contacts.used.insert(face.segment);
    }
  });
  return contacts;
}

// One list may serve several edges, so a segment need only select something on one of them.
void refuse_idle_segments(const Problem& problem, const std::set<const EdgeSegment*>& used) {
  for (const std::vector<EdgeSegment>& edge : problem.edges) {
    for (const EdgeSegment& segment : edge) {
      const auto same = [&](const EdgeSegment* other) {
        return other->origin == segment.origin && other->name == segment.name;
      };
      if (!segment.where || std::ranges::any_of(used, same)) continue;
      refuse(segment.origin, (segment.name.empty() ? "this segment" : "segment '" + segment.name + "'") +
                                 " selects no point: it lies off its edge, under a region or an earlier "
                                 "segment, or is shorter than a cell");
    }
  }
}

void anchor_by_reaction(const Medium& medium, const Parts& parts, Contacts& contacts) {
  const auto anchored = [&](Label part) { return contacts.touches(part, Contacts::kAnchor); };
  Label first_loose = 1;
  while (first_loose <= parts.count && anchored(first_loose)) ++first_loose;
  if (medium.reaction.zero() || first_loose > parts.count) return;
  std::mutex mutex;
  const std::vector<Rect> chunks = chunks_of(medium.mesh.all());
  parallel_for(std::ssize(chunks), [&](Index i) {
    const Rect area = chunks[i];
    std::vector<Run> doubtful;
    {
      const std::lock_guard lock(mutex);
      parts.labels.for_each(area, [&](const Run& run) {
        if (run.label != 0 && !anchored(run.label)) doubtful.push_back(run);
      });
    }
    if (doubtful.empty()) return;
    Scratch reaction(area.count());
    medium.reaction.paint(area, reaction.data());
    const std::lock_guard lock(mutex);
    for (const Run& run : doubtful) {
      const double* c = &reaction[area.offset(run.x0, run.y)];
      if (std::any_of(c, c + run.count(), [](double value) { return value > 0; }))
        contacts.touch(run.label, Contacts::kAnchor);
    }
  });
}

[[noreturn]] void refuse_imbalance(const Medium& medium, const Parts& floating, Label part,
                                   const Supply& supply) {
  Rect bounds;
  Index points = 0;
  floating.labels.for_each(medium.mesh.all(), [&](const Run& run) {
    if (run.label != part) return;
    bounds = enclose(bounds, run.rect());
    points += run.count();
  });
  const std::string place = points == medium.domain_points ? "the domain" : "the isolated part";
  refuse("", fmt::format(
                 "there is no steady state: nothing anchors {} at {}, and its sources and inflows do not "
                 "balance. They add up to {:g}, which is {:.3g}% of their gross total. Balance them, or "
                 "give it a value, a convection or a reaction",
                 place, medium.mesh.describe(bounds), supply.net, 100 * std::abs(supply.net) / supply.gross));
}

void balance_floating_parts(const Medium& medium, Overview& found) {
  const Spool<Supply> supplies = supplies_of(medium, found.floating);
  for (Label part = 1; part <= found.floating.count; ++part) {
    const Supply supply = supplies[part];
    if (!supply.balances()) refuse_imbalance(medium, found.floating, part, supply);
    found.excess.push_back(supply.net / supply.cells / medium.scale);
    if (supply.gross > 0)
      found.worst_imbalance = std::max(found.worst_imbalance, std::abs(supply.net) / supply.gross);
    // A point with no neighbour has no equation.
    if (supply.points == 1) --found.free_points;
    found.singular |= supply.points > 1;
  }
}

}  // namespace

Overview overview_of(const Medium& medium) {
  const Parts parts = connected_parts(medium);
  Contacts contacts = find_contacts(medium, parts);
  refuse_idle_segments(medium.problem, contacts.used);
  anchor_by_reaction(medium, parts, contacts);

  Overview found;
  found.free_points = medium.domain_points - contacts.fixed_nodes;
  for (Label part = 1; part <= parts.count; ++part) {
    found.path_along_x |= contacts.touches(part, kLeft) && contacts.touches(part, kRight);
    found.path_along_y |= contacts.touches(part, kBottom) && contacts.touches(part, kTop);
  }
  found.floating =
      select_parts(parts, [&](Label part) { return !contacts.touches(part, Contacts::kAnchor); });
  if (found.floating.count > 0) balance_floating_parts(medium, found);
  return found;
}

}  // namespace gridsolve
