// The fields of results.hpp.

#include <algorithm>

#include "solvers/discrete/flows.hpp"
#include "solvers/discrete/overview.hpp"
#include "solvers/discrete/results.hpp"
#include "solvers/discrete/tally.hpp"

namespace gridsolve {
namespace {

struct Moment {
  double sum = 0, cells = 0;

  void operator+=(const Moment& more) {
    sum += more.sum;
    cells += more.cells;
  }
};

Spool<Moment> floating_moments(const Mesh& mesh, const Parts& floating, const FieldReader& field) {
  Spool<Moment> moments(floating.count + 1);
  add_up<Moment>(chunks_of(mesh.all()), moments, [&](Rect area, Tally<Moment>& tally) {
    Scratch values(area.count());
    field(area, values.data());
    floating.labels.for_each(area, [&](const Run& run) {
      const double* u = &values[area.offset(run.x0, run.y)];
      if (run.label != 0)
        tally.add(run.label, {mesh.weighted_sum(run, [&](Index i) { return u[i]; }), mesh.share(run)});
    });
  });
  return moments;
}

void fill_role(const Medium& medium, Role role, Rect area, double value, double* out) {
  medium.regions.labels.for_each(area, [&](const Run& run) {
    if (medium.cover(run.label).role == role)
      std::fill_n(out + area.offset(run.x0, run.y), run.count(), value);
  });
}

// The flux towards `high` at each point: the mean over its two faces or, for a node on an edge, the edge's.
FieldReader flux_field(const Medium& medium, FieldReader field, Side high) {
  return [&medium, field = std::move(field), high](Rect area, double* out) {
    if (area.empty()) return;
    const Mesh& mesh = medium.mesh;
    const Side low = opposite(high);
    const Flows flows(medium, field, area, faces_of(medium, area));
    flows.mean_flux(high, out);
    for (const bool on_node : {false, true}) {
      for (std::size_t i = 0; i < flows.faces().size(); ++i) {
        const Face& face = flows.faces()[i];
        if (faces_x(face.side) != faces_x(high) || face.against_held()) continue;
        if (on_node != (mesh.nodes && face.segment != nullptr)) continue;
        const double flux =
            (face.side == low ? 1 : -1) * flows.inflows()[i] / mesh.length(face.x, face.y, high);
        double& value = out[area.offset(face.x, face.y)];
        value = on_node ? flux : value + flux / 2;
      }
    }
    fill_role(medium, Role::kHeld, area, 0, out);
    fill_role(medium, Role::kInactive, area, std::nan(""), out);
  };
}

}  // namespace

FieldReader presented_field(const Discretisation& discretisation, FieldReader iterate, bool centre) {
  const Medium& medium = discretisation.medium();
  const Parts& floating = discretisation.overview().floating;
  std::shared_ptr<const Spool<Moment>> moments;
  if (centre && floating.count > 0)
    moments = std::make_shared<Spool<Moment>>(floating_moments(medium.mesh, floating, iterate));
  return [&medium, &floating, moments, iterate = std::move(iterate)](Rect area, double* out) {
    iterate(area, out);
    if (medium.has_holes) fill_role(medium, Role::kInactive, area, std::nan(""), out);
    if (!moments) return;
    floating.labels.for_each(area, [&](const Run& run) {
      if (run.label == 0) return;
      double* u = out + area.offset(run.x0, run.y);
      const Moment moment = (*moments)[run.label];
      std::for_each(u, u + run.count(), [mean = moment.sum / moment.cells](double& value) { value -= mean; });
    });
  };
}

FieldReader flux_x_field(const Discretisation& discretisation, FieldReader field) {
  return flux_field(discretisation.medium(), std::move(field), kRight);
}

FieldReader flux_y_field(const Discretisation& discretisation, FieldReader field) {
  return flux_field(discretisation.medium(), std::move(field), kTop);
}

FieldReader region_field(const Discretisation& discretisation) {
  return [&medium = discretisation.medium()](Rect area, double* out) {
    medium.regions.labels.for_each(
        area, [&](const Run& run) { out = std::fill_n(out, run.count(), medium.cover(run.label).last); });
  };
}

}  // namespace gridsolve
