#include "solvers/discrete/medium.hpp"

#include <algorithm>
#include <limits>

#include "solvers/scratch.hpp"

namespace gridsolve {
namespace {

Problem with_sound_grid(Problem problem) {
  const Grid& grid = problem.grid;
  if (grid.intervals(grid.size.nx, grid.periodic_x) < 1 ||
      grid.intervals(grid.size.ny, grid.periodic_y) < 1) {
    refuse("grid", "each direction needs at least one cell, which takes two nodes");
  }
  for (const double measure : {grid.dx(), grid.dy(), grid.dx() * grid.dy(), grid.dx() / grid.dy()}) {
    if (!std::isnormal(measure) || measure < 0) refuse("grid", "the width or height is out of range");
  }
  return problem;
}

}  // namespace

Layer::Layer(const Grid& grid, const RunMap& labels, const std::vector<Piece>& by_label, Allowed allowed)
    : grid_(&grid), labels_(&labels), allowed_(allowed) {
  for (const auto& [field, otherwise] : by_label) {
    const bool varies = field != nullptr && field->varies(), constant = field != nullptr && !varies;
    if (constant) check_constant(*field, allowed);
    fields_.push_back(varies ? field : nullptr);
    constants_.push_back(constant ? field->constant : otherwise);
  }
}

bool Layer::zero() const {
  return std::ranges::count(fields_, nullptr) == std::ssize(fields_) &&
         std::ranges::count(constants_, 0.0) == std::ssize(constants_);
}

void Layer::paint(Rect area, double* out) const {
  if (std::ranges::count(fields_, fields_[0]) == std::ssize(fields_)) {
    if (fields_[0] != nullptr) return paint_field(*fields_[0], area, area, out);
    if (std::ranges::count(constants_, constants_[0]) == std::ssize(constants_)) {
      return void(std::fill_n(out, area.count(), constants_[0]));
    }
  }
  // Each field is sampled only over the rectangle around its runs.
  std::vector<std::pair<const InputField*, Rect>> sampled;
  labels_->for_each(area, [&](const Run& run) {
    const InputField* field = fields_[run.label];
    if (field == nullptr) {
      return void(std::fill_n(out + area.offset(run.x0, run.y), run.count(), constants_[run.label]));
    }
    auto entry = std::ranges::find(sampled, field, &decltype(sampled)::value_type::first);
    if (entry == sampled.end()) entry = sampled.insert(entry, {field, {}});
    entry->second = enclose(entry->second, run.rect());
  });
  for (const auto& [field, bounds] : sampled) paint_field(*field, bounds, area, out);
}

void Layer::paint_field(const InputField& field, Rect bounds, Rect area, double* out) const {
  const bool everywhere = std::ranges::count(fields_, &field) == std::ssize(fields_);
  const Places places{*grid_, bounds};
  Scratch scratch(everywhere ? 0 : bounds.count());
  double* values = everywhere ? out : scratch.data();
  field.sampler(places, values);
  const bool sound = all_allowed(allowed_, values, bounds.count());
  if (everywhere && sound) return;
  labels_->for_each(bounds, [&](const Run& run) {
    if (fields_[run.label] != &field) return;
    if (!sound) check(field, allowed_, places, values, run.rect());
    if (everywhere) return;
    std::copy_n(values + bounds.offset(run.x0, run.y), run.count(), out + area.offset(run.x0, run.y));
  });
}

bool is_uniform(const Problem& problem) {
  const Conductivity& k = problem.conductivity;
  return !k.x.varies() && !(k.y && k.y->varies()) && !problem.reaction.varies() &&
         std::ranges::none_of(problem.regions, [](const Region& region) {
           return region.conductivity || region.reaction || role_of(region) != Role::kDomain;
         });
}

Medium::Medium(Problem stated)
    : problem(with_sound_grid(std::move(stated))),
      mesh(problem.grid),
      regions(map_regions(problem)),
      uniform(is_uniform(problem)),
      anisotropic(problem.conductivity.y.has_value()) {
  for (const Region& region : problem.regions) {
    const Condition& condition = region.condition;
    anisotropic |= region.conductivity && region.conductivity->y;
    has_holes |= region.inactive;
    has_inner_faces |= condition.value || condition.flux || condition.convection;
  }
  measure_regions();
  make_layers();
  scale = typical_conductivity();
}

void Medium::measure_regions() {
  std::vector<double> cells(problem.regions.size() + 1);
  std::vector<Index> points(regions.covers.size());
  const bool spreads = std::ranges::any_of(problem.regions, [](const Region& r) { return !!r.total_source; });
  regions.labels.for_each(mesh.all(), [&](const Run& run) {
    points[run.label] += run.count();
    if (spreads && cover(run.label).role == Role::kDomain) cells[cover(run.label).source] += mesh.share(run);
  });
  Index active_points = 0;
  for (Label label = 0; label < std::ssize(points); ++label) {
    if (cover(label).role == Role::kDomain) domain_points += points[label];
    if (cover(label).role != Role::kInactive) active_points += points[label];
  }
  if (active_points == 0) refuse("regions", "every point is inactive, so there is nothing to solve");

  spread_sources_.resize(cells.size());
  for (int number = 1; number < std::ssize(cells); ++number) {
    const Region& well = region(number);
    if (!well.total_source) continue;
    if (cells[number] == 0) {
      refuse(well.origin, title_of(well) +
                              " has no point left to take its total_source: all are held, inactive, or given "
                              "a source by a later region");
    }
    spread_sources_[number] = {*well.total_source / (cells[number] * mesh.cell_area), {}, well.origin};
  }
}

void Medium::make_layers() {
  const auto layer = [&](Allowed allowed, const std::function<Layer::Piece(const Cover&)>& piece_of) {
    std::vector<Layer::Piece> pieces;
    for (const Cover& c : regions.covers)
      pieces.push_back(c.role == Role::kInactive ? Layer::Piece{} : piece_of(c));
    return Layer(mesh.grid, regions.labels, pieces, allowed);
  };
  const auto stated = [](const auto& optional) { return optional ? &*optional : nullptr; };
  for (const bool along_y : {false, true}) {
    (along_y ? conductivity_y : conductivity_x) = layer(Allowed::kConductivity, [&](const Cover& c) {
      if (c.role == Role::kHeld && !mesh.nodes)
        return Layer::Piece{nullptr, std::numeric_limits<double>::infinity()};
      const Conductivity* k =
          c.conductivity == 0 ? &problem.conductivity : stated(region(c.conductivity).conductivity);
      return Layer::Piece{along_y && k->y ? stated(k->y) : &k->x};
    });
  }
  reaction = layer(Allowed::kNonNegative, [&](const Cover& c) -> Layer::Piece {
    if (c.role == Role::kHeld) return {};
    return {c.reaction == 0 ? &problem.reaction : stated(region(c.reaction).reaction)};
  });
  source = layer(Allowed::kFinite, [&](const Cover& c) -> Layer::Piece {
    if (c.role == Role::kHeld) return {};
    if (c.source == 0) return {&problem.source};
    return {region(c.source).total_source ? &spread_sources_[c.source] : stated(region(c.source).source)};
  });
  start = layer(Allowed::kFinite, [&](const Cover& c) -> Layer::Piece {
    return {c.role == Role::kHeld ? stated(region(c.last).condition.value) : &problem.initial};
  });
  exact = layer(Allowed::kFinite, [&](const Cover&) -> Layer::Piece { return {stated(problem.exact)}; });
}

double Medium::typical_conductivity() const {
  const Conductivity& k = problem.conductivity;
  if (uniform)
    return !k.y || k.y->constant == k.x.constant ? k.x.constant
                                                 : std::sqrt(k.x.constant) * std::sqrt(k.y->constant);
  // The order of magnitude is enough, so a few rows will do. A power of two scales without rounding.
  constexpr Index kRows = 8, kColumns = 4096;
  const Index width = lesser(mesh.grid.size.nx, kColumns), ny = mesh.grid.size.ny;
  std::vector<double> row(width);
  Index exponents = 0, count = 0;
  for (Index y = 0; y < ny; y += count == 0 ? 1 : ceil_div(ny, kRows)) {
    conductivity_x.paint({0, y, width, y + 1}, row.data());
    for (const double value : row) {
      if (!std::isnormal(value)) continue;
      exponents += std::ilogb(value);
      ++count;
    }
  }
  return count == 0 ? 1 : std::ldexp(1.0, static_cast<int>(exponents / count));
}

}  // namespace gridsolve
