#include "solvers/discrete/conductances.hpp"

namespace gridsolve {

Conductances::Conductances(const Medium& medium, Rect area) : medium_(medium), area_(area) {
  if (medium.uniform) return;
  const auto load = [&](std::optional<Padded<>>& plane, const Layer& conductivity) {
    plane.emplace(
        medium.mesh.topology, area, kInfinity,
        [&](Rect piece, double* out) { conductivity.paint(piece, out); },
        [scale = medium.scale](double k) { return scale / k; });
  };
  load(along_x_, medium.conductivity_x);
  if (medium.anisotropic) load(along_y_, medium.conductivity_y);
}

double Conductances::resistivity(Index x, Index y, Side side) const {
  if (along_y_ && !faces_x(side)) return (*along_y_)(x, y);
  if (along_x_) return (*along_x_)(x, y);
  if (!medium_.mesh.topology.x.has(x) || !medium_.mesh.topology.y.has(y)) return kInfinity;
  const Conductivity& k = medium_.problem.conductivity;
  return medium_.scale / (k.y && !faces_x(side) ? k.y->constant : k.x.constant);
}

double Conductances::between(Index x, Index y, Side side) const {
  return series_conductance(medium_.mesh.shape(x, y, side), resistivity(x, y, side),
                            resistivity(x + step_x(side), y + step_y(side), side));
}

double Conductances::through(const Face& face) const {
  if (face.against_held()) return between(face.x, face.y, face.side);
  if (face.h == 0) return 0;
  const Mesh& mesh = medium_.mesh;
  const bool on_face = mesh.nodes && face.segment != nullptr;
  const double film = medium_.scale / (face.h * mesh.spacing(face.side));
  const double half_cell = on_face ? 0 : resistivity(face.x, face.y, face.side) / 2;
  return mesh.shape(face.x, face.y, face.side) / (film + half_cell);
}

void Conductances::west_row(Index y, double* out) const {
  const Index n = area_.width();
  if (!along_x_) {
    std::fill_n(out, n, between(area_.x0, y, kRight));
    out[0] = between(area_.x0, y, kLeft);
    out[n] = between(area_.x1 - 1, y, kRight);
    return;
  }
  const double shape = medium_.mesh.shape(area_.x0, y, kLeft), *r = along_x_->from(area_.x0 - 1, y);
#pragma omp simd
  for (Index i = 0; i <= n; ++i) out[i] = series_conductance(shape, r[i], r[i + 1]);
}

void Conductances::north_row(Index y, double* out) const {
  const Index n = area_.width();
  const double shape = 1 / medium_.mesh.aspect;
  if (along_x_) {
    const Padded<>& plane = along_y_ ? *along_y_ : *along_x_;
    const double *below = plane.from(area_.x0, y), *above = plane.from(area_.x0, y + 1);
#pragma omp simd
    for (Index i = 0; i < n; ++i) out[i] = series_conductance(shape, below[i], above[i]);
  } else {
    std::fill_n(
        out, n,
        series_conductance(shape, resistivity(area_.x0, y, kTop), resistivity(area_.x0, y + 1, kTop)));
  }
  out[0] = between(area_.x0, y, kTop);
  out[n - 1] = between(area_.x1 - 1, y, kTop);
}

}  // namespace gridsolve
