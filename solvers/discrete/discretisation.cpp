#include "solvers/discrete/discretisation.hpp"

#include <algorithm>

#include "solvers/discrete/conductances.hpp"
#include "solvers/discrete/overview.hpp"
#include "solvers/discrete/probes.hpp"

namespace gridsolve {
namespace {

double invert_diagonal(double west, double east, double south, double north, double leak) {
  const double diagonal = (west + east) + (south + north) + leak;
  return 1 / (diagonal == 0 ? kInfinity : diagonal);
}

bool all_zero(const double* values, Index count) {
  return fold(count, [=](Index p) { return std::abs(values[p]); }) == 0;
}

bool source_varies(const Problem& problem) {
  return problem.source.varies() || std::ranges::any_of(problem.regions, [](const Region& region) {
           return region.source || region.total_source;
         });
}

// The equations of one rectangle.
class Assembly {
 public:
  Assembly(const Medium& medium, Rect area)
      : medium_(medium), area_(area), conductances_(medium, area), faces_(faces_of(medium, area)) {
    for_each_piece_around(medium.mesh.topology, area, [&](Rect piece, Index dx, Index dy) {
      for (Face node : fixed_nodes(medium, piece)) {
        node.x += dx;
        node.y += dy;
        fixed_.push_back(node);
      }
    });
  }

  // A fixed node never starts at -0, which only the kernels that do not skip it would turn into 0.
  void fill_start(double* start) const {
    medium_.start.paint(area_, start);
    for (const Face& node : fixed_) {
      if (area_.contains(node.x, node.y)) start[offset(node)] = node.ambient + 0.0;
    }
  }

  void fill_rhs(const Overview& overview, double* rhs) const {
    const Mesh& mesh = medium_.mesh;
    medium_.source.paint(area_, rhs);
    if (!medium_.source.zero()) mesh.weigh(area_, medium_.volume_factor(), rhs);
    for (const Face& face : faces_) {
      if (!leaks(face)) continue;
      rhs[offset(face)] += conductances_.through(face) * face.ambient +
                           face.flux * mesh.length(face.x, face.y, face.side) / medium_.scale;
    }
    overview.floating.labels.for_each(area_, [&](const Run& run) {
      const double excess = overview.excess[run.label];
      if (excess == 0) return;
      for (Index x = run.x0; x < run.x1; ++x) rhs[area_.offset(x, run.y)] -= excess * mesh.share(x, run.y);
    });
    clear_fixed_nodes(rhs);
  }

  void fill_leak(double* leak) const {
    medium_.reaction.paint(area_, leak);
    if (!medium_.reaction.zero()) medium_.mesh.weigh(area_, medium_.volume_factor(), leak);
    for (const Face& face : faces_) {
      if (leaks(face)) leak[offset(face)] += conductances_.through(face);
    }
    clear_fixed_nodes(leak);
  }

  // The conductances that are wanted, and the inverse diagonal, which needs the leak.
  void fill_couplings(const Coefficients<double*>& c, const double* leak) const {
    const Index n = area_.width();
    Scratch rows(3 * n + 1);
    double *south = rows.data(), *north = south + n, *west = north + n;
    conductances_.north_row(area_.y0 - 1, south);
    for (Index y = area_.y0; y < area_.y1; ++y, std::swap(south, north)) {
      const Index row = area_.offset(area_.x0, y);
      conductances_.west_row(y, west);
      conductances_.north_row(y, north);
      for (const auto& [values, plane] :
           {std::pair(west, c.west), {west + 1, c.east}, {south, c.south}, {north, c.north}}) {
        if (plane != nullptr) std::copy_n(values, n, plane + row);
      }
      if (c.inverse_diagonal == nullptr) continue;
#pragma omp simd
      for (Index i = 0; i < n; ++i) {
        c.inverse_diagonal[row + i] =
            invert_diagonal(west[i], west[i + 1], south[i], north[i], leak[row + i]);
      }
    }
    if (c.inverse_diagonal == nullptr) return;
    clear_fixed_nodes(c.inverse_diagonal);
    if (!medium_.has_inner_faces) return;
    medium_.regions.labels.for_each(area_, [&](const Run& run) {
      if (medium_.cover(run.label).role != Role::kHeld) return;
      std::fill_n(c.inverse_diagonal + area_.offset(run.x0, run.y), run.count(), 0.0);
    });
  }

  // The sum of b^2. It adds what fixed neighbours contribute to `rhs`, and takes that back.
  double sum_squares(double* rhs) const {
    std::vector<std::pair<Index, double>> saved;
    const auto contribute = [&](Index x, Index y, Side side, double value) {
      const Index p = area_.offset(x, y);
      saved.emplace_back(p, rhs[p]);
      rhs[p] += conductances_.between(x, y, side) * value;
    };
    for (const Face& face : faces_) {
      if (face.against_held()) contribute(face.x, face.y, face.side, face.ambient);
    }
    for (const Face& node : fixed_) {
      for (const Side side : kSides) {
        const Index x = node.x + step_x(side), y = node.y + step_y(side);
        if (area_.contains(x, y) && medium_.role(x, y) == Role::kDomain)
          contribute(x, y, opposite(side), node.ambient);
      }
    }
    clear_fixed_nodes(rhs);
    const Index count = area_.count();
    double sum = fold(count, [=](Index p) { return rhs[p] * rhs[p]; });
    // Data too small to square must not pass for none.
    if (sum == 0 && !all_zero(rhs, count)) sum = std::numeric_limits<double>::denorm_min();
    std::for_each(saved.rbegin(), saved.rend(), [&](const auto& entry) { rhs[entry.first] = entry.second; });
    return sum;
  }

 private:
  Index offset(const Face& face) const { return area_.offset(face.x, face.y); }
  // The other faces lead to fixed points, which have their place in the system.
  bool leaks(const Face& face) const { return !face.against_held() && !face.fixes(medium_.mesh); }

  void clear_fixed_nodes(double* plane) const {
    for (const Face& node : fixed_) {
      if (area_.contains(node.x, node.y)) plane[offset(node)] = 0;
    }
  }

  const Medium& medium_;
  Rect area_;
  Conductances conductances_;
  std::vector<Face> faces_, fixed_;  // the fixed nodes are those of the ring around the rectangle too
};

}  // namespace

Discretisation::Discretisation(Problem problem)
    : medium_(std::make_unique<Medium>(std::move(problem))),
      overview_(std::make_unique<Overview>(overview_of(*medium_))) {
  // Found after the solve, these faults would cost the answer.
  for (const Probe& probe : medium_->problem.probes) check_probe(*medium_, probe);
  if (!medium_->problem.exact) return;
  const std::vector<Rect> chunks = chunks_of(medium_->mesh.all());
  parallel_for(std::ssize(chunks),
               [&](Index i) { medium_->exact.paint(chunks[i], Scratch(chunks[i].count()).data()); });
}

Discretisation::~Discretisation() = default;

const Problem& Discretisation::problem() const { return medium_->problem; }
Topology Discretisation::topology() const { return medium_->mesh.topology; }
Index Discretisation::free_points() const { return overview_->free_points; }
bool Discretisation::singular() const { return overview_->singular; }

std::optional<Interior> Discretisation::interior() const {
  if (!medium_->uniform) return std::nullopt;
  const Conductivity& k = problem().conductivity;
  const double rx = medium_->scale / k.x.constant, ry = k.y ? medium_->scale / k.y->constant : rx;
  const double along_x = series_conductance(medium_->mesh.aspect, rx, rx);
  const double along_y = series_conductance(1 / medium_->mesh.aspect, ry, ry);
  const double leak = problem().reaction.constant * medium_->volume_factor();
  const double excess = overview_->floating.count > 0 ? overview_->excess[1] : 0;
  return Interior{{along_x, along_x, along_y, along_y, leak,
                   problem().source.constant * medium_->volume_factor() - excess,
                   invert_diagonal(along_x, along_x, along_y, along_y, leak)},
                  source_varies(problem())};
}

double Discretisation::assemble(Rect area, const Planes& planes) const {
  if (area.empty()) return 0;
  const Coefficients<double*>& c = planes.coefficients;
  const Assembly assembly(*medium_, area);
  Scratch unwanted(c.rhs == nullptr || (c.leak == nullptr && c.inverse_diagonal != nullptr) ? area.count()
                                                                                            : 0);
  double* leak = c.leak != nullptr ? c.leak : unwanted.data();
  double* rhs = c.rhs != nullptr ? c.rhs : unwanted.data();
  if (c.leak || c.inverse_diagonal) assembly.fill_leak(leak);
  if (c.west || c.east || c.south || c.north || c.inverse_diagonal) assembly.fill_couplings(c, leak);
  if (planes.start != nullptr) assembly.fill_start(planes.start);
  if (planes.start == nullptr && c.rhs == nullptr) return 0;
  assembly.fill_rhs(*overview_, rhs);
  return assembly.sum_squares(rhs);
}

Outline outline_of(const Problem& problem) {
  Outline outline{Mesh(problem.grid).topology, std::nullopt, 0};
  if (is_uniform(problem)) outline.interior = Interior{{}, source_varies(problem)};
  // Two runs a row for each region, and as many for the parts.
  const double row_bytes = 2 * (sizeof(Index) + 2 * problem.regions.size() * sizeof(RunMap::Stretch));
  if (!problem.regions.empty()) outline.bytes = row_bytes * problem.grid.size.ny;
  return outline;
}

}  // namespace gridsolve
