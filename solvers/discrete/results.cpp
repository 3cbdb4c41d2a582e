#include "solvers/discrete/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "solvers/discrete/effective_conductivity.hpp"
#include "solvers/discrete/flows.hpp"
#include "solvers/discrete/overview.hpp"
#include "solvers/discrete/probes.hpp"
#include "solvers/discrete/tally.hpp"

namespace gridsolve {
namespace {

struct Budget {
  double net = 0, gross = 0, rounding = 0;

  void operator+=(const Budget& more) {
    net += more.net;
    gross += more.gross;
    rounding += more.rounding;
  }
};

// Sums are in units of a whole cell's area.
struct Statistics {
  double min = kInfinity, max = -kInfinity, error_max = 0;
  double cells = 0, sum = 0, error_squares = 0;
  Budget made;  // by sources and reaction

  void operator+=(const Statistics& more) {
    min = std::min(min, more.min);
    max = std::max(max, more.max);
    error_max = std::max(error_max, more.error_max);
    cells += more.cells;
    sum += more.sum;
    error_squares += more.error_squares;
    made += more.made;
  }
};

Statistics measure(const Medium& medium, const FieldReader& field, Rect area) {
  const Index count = area.count();
  Scratch u(count), values(count);
  field(area, u.data());
  Statistics found;
  const auto value = [u = u.data()](Index p) { return u[p]; };
  found.min = fold(count, value, kLeast, kInfinity);
  found.max = fold(count, value, kGreatest, -kInfinity);

  // With holes set to zero, whole rows can be summed.
  medium.regions.labels.for_each(area, [&](const Run& run) {
    if (medium.cover(run.label).role != Role::kInactive) return void(found.cells += medium.mesh.share(run));
    std::fill_n(&u[area.offset(run.x0, run.y)], run.count(), 0.0);
  });
  const auto total = [&](const double* plane, auto term) {
    double sum = 0;
    for (Index y = area.y0; y < area.y1; ++y, plane += area.width()) {
      sum += medium.mesh.weighted_sum({y, area.x0, area.x1, 0}, [&](Index i) { return term(plane[i]); });
    }
    return sum;
  };
  const auto budget = [&] {
    return Budget{total(values.data(), std::identity{}),
                  total(values.data(), [](double v) { return std::abs(v); })};
  };
  found.sum = total(u.data(), std::identity{});
  if (!medium.source.zero()) {
    medium.source.paint(area, values.data());
    found.made += budget();
  }
  if (!medium.reaction.zero()) {
    medium.reaction.paint(area, values.data());
    for (Index p = 0; p < count; ++p) values[p] *= -u[p];
    found.made += budget();
  }
  if (medium.problem.exact) {
    medium.exact.paint(area, values.data());
    for (Index p = 0; p < count; ++p) values[p] = std::abs(values[p] - u[p]);
    found.error_max = fold(
        count, [errors = values.data()](Index p) { return errors[p]; }, kGreatest);
    found.error_squares = total(values.data(), [](double error) { return error * error; });
  }
  return found;
}

// The inflows that are reported, each under a name. Segments and regions of one name share an account.
class Accounts {
 public:
  explicit Accounts(const Problem& problem) {
    for (const char* side : kSideNames) open(side);
    for (const std::vector<EdgeSegment>& edge : problem.edges) {
      for (const EdgeSegment& segment : edge) open(segment.name);
    }
    for (const Region& region : problem.regions) {
      const Condition& condition = region.condition;
      if (condition.value || condition.flux || condition.convection) open(region.name);
    }
  }

  // The first four are the edges, and the one after the last takes everything.
  std::vector<std::string> names;
  Label all() const { return static_cast<Label>(names.size()); }

  void post(const Face& face, double inflow, Tally<Budget>& tally) const {
    const Budget amount{inflow, std::abs(inflow)};
    const std::string& name = face.segment != nullptr ? face.segment->name : face.region->name;
    tally.add(all(), amount);
    if (face.segment != nullptr) tally.add(face.side, amount);
    if (!name.empty()) tally.add(numbers_.at(name), amount);
  }

 private:
  void open(const std::string& name) {
    if (!name.empty() && numbers_.try_emplace(name, all()).second) names.push_back(name);
  }

  std::map<std::string, Label> numbers_;
};

// What crosses a periodic edge towards rising x or y. Nodes lie on it, between two faces.
double periodic_flux(const Medium& medium, const FieldReader& field, Side low) {
  return sum_over<double>(chunks_of(medium.mesh.edge(low)), [&](Rect area) {
    const Flows flows(medium, field, area, {});
    double sum = 0;
    for (Index y = area.y0; y < area.y1; ++y) {
      for (Index x = area.x0; x < area.x1; ++x) {
        const double in = flows.from_neighbour(x, y, low), out = -flows.from_neighbour(x, y, opposite(low));
        sum += medium.mesh.nodes ? (in + out) / 2 : in;
      }
    }
    return sum;
  });
}

// Returns the budget of all faces together.
Budget add_fluxes(const Medium& medium, const FieldReader& field, NamedValues& flux) {
  const Accounts accounts(medium.problem);
  Spool<Budget> budgets(accounts.all() + 1);
  add_up<Budget>(areas_with_faces(medium), budgets, [&](Rect area, Tally<Budget>& tally) {
    std::vector<Face> faces = faces_of(medium, area);
    if (faces.empty()) return;
    const Flows flows(medium, field, area, std::move(faces));
    for (std::size_t i = 0; i < flows.faces().size(); ++i)
      accounts.post(flows.faces()[i], flows.inflows()[i], tally);
    tally.add(accounts.all(), {.rounding = flows.rounding()});
  });
  for (const Side low : {kLeft, kBottom}) {
    if (!medium.mesh.periodic(low)) continue;
    budgets.set(low, {periodic_flux(medium, field, low)});
    budgets.set(opposite(low), {0 - budgets[low].net});
  }
  for (Label i = 0; i < accounts.all(); ++i) flux.emplace_back(accounts.names[i], budgets[i].net);
  return budgets[accounts.all()];
}

void add_floating_notes(const Medium& medium, const Overview& overview, std::vector<std::string>& notes) {
  const Label count = overview.floating.count;
  if (count == 0) return;
  if (!medium.has_holes) {
    notes.emplace_back("Nothing anchors this problem, so u is the solution with zero mean.");
  } else {
    notes.push_back(
        count == 1
            ? "1 connected part has nothing to anchor it, and is solved to zero mean."
            : fmt::format("{} connected parts have nothing to anchor them, and each is solved to zero mean.",
                          count));
  }
  if (overview.worst_imbalance < 1e-10) return;
  notes.push_back(
      fmt::format("Sources and inflows were out of balance by {:.2g}% of their gross total, which the "
                  "grid can account for. That excess was taken out evenly.",
                  100 * overview.worst_imbalance));
}

}  // namespace

Results compute_results(const Discretisation& discretisation, const FieldReader& field) {
  const Medium& medium = discretisation.medium();
  const double cell_area = medium.mesh.cell_area;
  Results results;
  auto found = sum_over<Statistics>(chunks_of(medium.mesh.all()),
                                    [&](Rect area) { return measure(medium, field, area); });
  // Comparisons pass over NaN, which suits holes but would hide a solve that diverged.
  if (std::isnan(found.sum)) found.min = found.max = found.error_max = found.sum;

  Budget budget = add_fluxes(medium, field, results.flux);
  budget += {found.made.net * cell_area, found.made.gross * cell_area};
  const bool nothing_flows = budget.gross <= 16 * budget.rounding;
  results.totals = {{"min", found.min},
                    {"max", found.max},
                    {"mean", found.sum / found.cells},
                    {"integral", found.sum * cell_area},
                    {"balance", nothing_flows ? 0 : budget.net / budget.gross}};
  if (medium.problem.exact) {
    results.totals.emplace_back("error_max", found.error_max);
    results.totals.emplace_back("error_l2", std::sqrt(found.error_squares / found.cells));
  }
  add_effective_conductivity(discretisation, field, results);
  for (const Probe& probe : medium.problem.probes)
    results.probes.emplace_back(probe.name, probe_value(medium, field, probe));
  add_floating_notes(medium, discretisation.overview(), results.notes);
  for (const Region& region : medium.problem.regions) {
    if (!region.where.note.empty()) results.notes.push_back(region.where.note);
  }
  return results;
}

}  // namespace gridsolve
