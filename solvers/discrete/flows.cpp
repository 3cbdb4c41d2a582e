#include "solvers/discrete/flows.hpp"

#include <map>

namespace gridsolve {

Flows::Flows(const Medium& medium, const FieldReader& field, Rect area, std::vector<Face> faces)
    : medium_(medium),
      area_(area),
      conductances_(medium, area),
      u_(medium.mesh.topology, area, 0, field),
      faces_(std::move(faces)),
      inflows_(faces_.size()) {
  for (std::size_t i = 0; i < faces_.size(); ++i) {
    const Face& face = faces_[i];
    const bool fixes = face.fixes(medium.mesh);
    const double conductance =
        medium.scale *
        (fixes ? conductances_.between(face.x, face.y, opposite(face.side)) : conductances_.through(face));
    rounding_ += conductance * std::abs(face.ambient) * std::numeric_limits<double>::epsilon();
    if (fixes) continue;
    inflows_[i] = conductance * (face.ambient - u_(face.x, face.y)) +
                  face.flux * medium.mesh.length(face.x, face.y, face.side);
  }
  if (medium.mesh.nodes) balance_fixed_nodes();
}

double Flows::from_neighbour(Index x, Index y, Side side) const {
  const double conductance = conductances_.between(x, y, side);
  if (conductance == 0) return 0;  // the neighbour may be NaN
  return medium_.scale * conductance * (u_(x + step_x(side), y + step_y(side)) - u_(x, y));
}

void Flows::mean_flux(Side high, double* out) const {
  const Index n = area_.width();
  const bool along_x = faces_x(high);
  Scratch rows(2 * n + 1);
  double *before = rows.data(), *after = before + (along_x ? 1 : n);
  if (!along_x) conductances_.north_row(area_.y0 - 1, after);
  for (Index y = area_.y0; y < area_.y1; ++y, out += n) {
    if (along_x) {
      conductances_.west_row(y, before);
    } else {
      std::swap(before, after);
      conductances_.north_row(y, after);
    }
    const double* u = u_.from(area_.x0, y);
    const double *behind = u_.from(area_.x0 - step_x(high), y - step_y(high)),
                 *ahead = u_.from(area_.x0 + step_x(high), y + step_y(high));
    const auto net = [&, scale = medium_.scale](Index i) {
      const double in = scale * before[i] * (behind[i] - u[i]), back = scale * after[i] * (ahead[i] - u[i]);
      return (before[i] == 0 ? 0 : in) - (after[i] == 0 ? 0 : back);  // a neighbour may be NaN
    };
    // Only the ends of a row can have shorter faces.
    const auto width = [&](Index i) { return 2 * medium_.mesh.length(area_.x0 + i, y, high); };
    const double inner = width(n / 2);
#pragma omp simd
    for (Index i = 0; i < n; ++i) out[i] = net(i) / inner;
    for (const Index i : {Index{0}, n - 1}) out[i] = net(i) / width(i);
  }
}

// A fixed node has no equation, so its edge supplies whatever its half cell lacks. Where two such edges meet,
// each supplies what leaves along its own axis, and half of the rest.
void Flows::balance_fixed_nodes() {
  struct Node {
    std::array<double, 2> gain{};  // along x and y
    int edges = 0;
  };
  std::map<Index, Node> nodes;
  std::array<Rect, 4> strips{};
  for (const Face& face : faces_) {
    if (!face.fixes(medium_.mesh)) continue;
    ++nodes[area_.offset(face.x, face.y)].edges;
    strips[face.side] = enclose(strips[face.side], point(face.x, face.y));
  }
  for (std::size_t i = 0; i < faces_.size(); ++i) {
    const auto node = nodes.find(area_.offset(faces_[i].x, faces_[i].y));
    if (node != nodes.end() && !faces_[i].against_held())
      node->second.gain[faces_x(faces_[i].side) ? 0 : 1] += inflows_[i];
  }
  for (const Side edge : kSides) {
    const Rect strip = strips[edge];
    if (strip.empty()) continue;
    Scratch source(strip.count()), reaction(strip.count());
    medium_.source.paint(strip, source.data());
    medium_.reaction.paint(strip, reaction.data());
    for (std::size_t i = 0; i < faces_.size(); ++i) {
      if (faces_[i].side != edge || !faces_[i].fixes(medium_.mesh)) continue;
      const Index x = faces_[i].x, y = faces_[i].y, p = strip.offset(x, y);
      auto [gain, edges] = nodes[area_.offset(x, y)];
      for (const Side side : kSides) gain[faces_x(side) ? 0 : 1] += from_neighbour(x, y, side);
      const double made =
          (source[p] - reaction[p] * u_(x, y)) * medium_.mesh.cell_area * medium_.mesh.share(x, y);
      inflows_[i] = -(edges == 1 ? gain[0] + gain[1] + made : gain[faces_x(edge) ? 0 : 1] + made / 2);
    }
  }
}

double Flows::dissipation() const {
  const Index n = area_.width();
  Scratch west(n + 1), north(n);
  double sum = 0;
  for (Index y = area_.y0; y < area_.y1; ++y) {
    conductances_.west_row(y, west.data());
    conductances_.north_row(y, north.data());
    const double *u = u_.from(area_.x0, y), *above = u_.from(area_.x0, y + 1);
    const double *to_east = west.data() + 1, *to_north = north.data();
    const auto term = [](double conductance, double drop) {
      const double power = conductance * drop * drop;
      return conductance == 0 ? 0 : power;
    };
    sum += fold(
        n, [=](Index i) { return term(to_east[i], u[i + 1] - u[i]) + term(to_north[i], above[i] - u[i]); });
  }
  sum *= medium_.scale;
  for (std::size_t i = 0; i < faces_.size(); ++i) {
    if (faces_[i].h > 0) sum += inflows_[i] * (faces_[i].ambient - u_(faces_[i].x, faces_[i].y));
  }
  return sum;
}

}  // namespace gridsolve
