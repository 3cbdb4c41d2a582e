#include "solvers/discrete/effective_conductivity.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "solvers/discrete/flows.hpp"
#include "solvers/discrete/overview.hpp"
#include "solvers/discrete/tally.hpp"

namespace gridsolve {
namespace {

bool is_zero(const InputField& field) { return !field.varies() && field.constant == 0; }

bool insulates(const Condition& condition) {
  return !condition.value && (!condition.flux || is_zero(*condition.flux)) &&
         (!condition.convection || is_zero(condition.convection->h));
}

// The one value at which a whole edge is held.
std::optional<double> held_value(const std::vector<EdgeSegment>& edge) {
  std::optional<double> common;
  for (const EdgeSegment& segment : edge) {
    const std::optional<InputField>& value = segment.condition.value;
    if (!value || value->varies() || value->constant != common.value_or(value->constant)) return std::nullopt;
    common = value->constant;
  }
  return common;
}

// The drop from the edge `low` to the opposite one, or 0 if anything else drives the problem.
double driving_drop(const Medium& medium, Side low) {
  const Problem& problem = medium.problem;
  const auto passive = [](const auto& pieces) {
    return std::ranges::all_of(pieces, [](const auto& piece) { return insulates(piece.condition); });
  };
  const Side flank = faces_x(low) ? kBottom : kLeft;
  const auto from = held_value(problem.edges[low]), to = held_value(problem.edges[opposite(low)]);
  const bool alone = medium.source.zero() && medium.reaction.zero() && passive(problem.regions) &&
                     passive(problem.edges[flank]) && passive(problem.edges[opposite(flank)]);
  return from && to && alone ? *from - *to : 0;
}

}  // namespace

void add_effective_conductivity(const Discretisation& discretisation, const FieldReader& field,
                                Results& results) {
  const Medium& medium = discretisation.medium();
  for (const Side low : {kLeft, kBottom}) {
    const double drop = driving_drop(medium, low);
    if (drop == 0) continue;
    if (!(low == kLeft ? discretisation.overview().path_along_x : discretisation.overview().path_along_y)) {
      results.totals.emplace_back("effective_conductivity", 0);
      results.notes.push_back(
          fmt::format("The effective conductivity is zero: no path of active points leads from the {} edge "
                      "to the {} edge.",
                      kSideNames[low], kSideNames[opposite(low)]));
      continue;
    }
    // Dissipation is flux times drop. The solution minimises it, so the solver's error enters only squared,
    // where the flux through an edge would magnify that error by the contrast.
    const double dissipation = sum_over<double>(chunks_of(medium.mesh.all()), [&](Rect area) {
      return Flows(medium, field, area, faces_of(medium, area)).dissipation();
    });
    const Grid& grid = medium.mesh.grid;
    const double length_over_breadth = low == kLeft ? grid.width / grid.height : grid.height / grid.width;
    results.totals.emplace_back("effective_conductivity", dissipation / drop / drop * length_over_breadth);
  }
}

}  // namespace gridsolve
