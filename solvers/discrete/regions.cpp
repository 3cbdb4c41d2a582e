#include "solvers/discrete/regions.hpp"

#include <atomic>
#include <limits>
#include <map>
#include <mutex>

#include "solvers/discrete/sampling.hpp"
#include "solvers/scratch.hpp"
#include "solvers/system.hpp"

namespace gridsolve {
namespace {

// Numbers the covers as the threads come upon them.
class CoverTable {
 public:
  explicit CoverTable(const std::vector<Region>& regions) : regions_(regions) {}

  // The cover that results from laying region `number` over another.
  Label overlay(Label below, int number) {
    const Region& region = regions_[number - 1];
    const std::lock_guard lock(mutex_);
    Cover cover = covers_[below];
    cover.last = number;
    cover.role = role_of(region);
    if (region.conductivity) cover.conductivity = number;
    if (region.reaction) cover.reaction = number;
    if (region.source || region.total_source) cover.source = number;
    const auto [entry, fresh] = labels_.try_emplace(
        {number, cover.conductivity, cover.reaction, cover.source}, static_cast<Label>(covers_.size()));
    if (fresh) covers_.push_back(cover);
    return entry->second;
  }

  std::vector<Cover> release() { return std::move(covers_); }

 private:
  const std::vector<Region>& regions_;
  std::mutex mutex_;
  std::vector<Cover> covers_{Cover{}};
  std::map<std::array<int, 4>, Label> labels_;
};

// Lays a region over a band's labels, and tells whether it selected any point.
bool lay_region(const Problem& problem, int number, Rect band, CoverTable& table, Label* labels) {
  const InputField& where = problem.regions[number - 1].where;
  const Places places{problem.grid, band};
  Scratch inside(band.count());
  sample(where, places, inside.data());
  if (!all_allowed(Allowed::kFinite, inside.data(), band.count())) {
    check(where, Allowed::kFinite, places, inside.data(), band);
  }
  std::vector<Label> overlaid;  // by the label below; 0 until it is needed
  for (Index p = 0; p < band.count(); ++p) {
    if (inside[p] == 0) continue;
    const Label below = labels[p];
    if (below >= std::ssize(overlaid)) overlaid.resize(below + 1);
    if (overlaid[below] == 0) overlaid[below] = table.overlay(below, number);
    labels[p] = overlaid[below];
  }
  return !overlaid.empty();
}

RunMap::Row encode(const Label* labels, Index count) {
  Scratch<RunMap::Stretch> stretches(count);
  Index last = 0;
  for (Index x = 0; x < count; ++x) {
    last += x > 0 && labels[x] != labels[x - 1] ? 1 : 0;
    stretches[last] = {static_cast<std::int32_t>(x + 1), labels[x]};
  }
  return {stretches.data(), stretches.data() + last + 1};
}

}  // namespace

Role role_of(const Region& region) {
  if (region.inactive) return Role::kInactive;
  return region.condition.value ? Role::kHeld : Role::kDomain;
}

std::string title_of(const Region& region) {
  return region.name.empty() ? "this region" : "region '" + region.name + "'";
}

RegionMap map_regions(const Problem& problem) {
  const Extent size = problem.grid.size;
  const int count = static_cast<int>(problem.regions.size());
  if (count == 0) return {RunMap(), {Cover{}}};
  if (size.nx > std::numeric_limits<std::int32_t>::max()) {
    refuse(problem.regions[0].origin, "a grid with regions has at most 2147483647 columns");
  }
  CoverTable table(problem.regions);
  RunMap map;
  std::vector<std::atomic<bool>> selects(count);
  const std::vector<Rect> bands = bands_of(size);
  const auto rows_of_band = [&](Index b) {
    const Rect band = bands[b];
    Scratch<Label> labels(band.count());
    std::fill_n(labels.data(), band.count(), 0);
    for (int i = 0; i < count; ++i) {
      if (lay_region(problem, i + 1, band, table, labels.data())) selects[i] = true;
    }
    std::vector<RunMap::Row> rows;
    for (Index y = band.y0; y < band.y1; ++y) rows.push_back(encode(&labels[band.offset(0, y)], size.nx));
    return rows;
  };
  parallel_in_order(std::ssize(bands), rows_of_band, [&](const std::vector<RunMap::Row>& rows) {
    for (const RunMap::Row& row : rows) map.add_row(row);
  });
  for (int i = 0; i < count; ++i) {
    if (selects[i]) continue;
    refuse(problem.regions[i].origin, title_of(problem.regions[i]) +
                                          " selects no grid point: it lies outside the domain, or is thinner "
                                          "than a cell");
  }
  return {std::move(map), table.release()};
}

}  // namespace gridsolve
