#include "tests/support/problems/problems.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

namespace gridsolve {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// A field of the point's indices.
template <class At>
InputField by_index(At at) {
  return {0, [at](const Places& places, double* out) {
            const Rect area = places.area;
            for (Index j = area.y0; j < area.y1; ++j) {
              for (Index i = area.x0; i < area.x1; ++i) *out++ = at(i, j);
            }
          }};
}

// In [-1, 1).
double noise(Index i, Index j) {
  auto bits = static_cast<std::uint64_t>(i + (j << 24) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<Index>(bits) * 0x1p-63;
}

std::vector<EdgeSegment> value(double u) { return {{.condition = {.value = InputField{u}}}}; }
std::vector<EdgeSegment> flux(double q) { return {{.condition = {.flux = InputField{q}}}}; }
std::vector<EdgeSegment> convection(InputField h, double ambient) {
  return {{.condition = {.convection = Convection{std::move(h), {ambient}}}}};
}

// Collects variations on a plate of square cells, held at 1 on top and at 0 elsewhere.
class Catalogue {
 public:
  Catalogue(Extent size, Centering centering) : size_(size), centering_(centering) {}

  Problem& add(const std::string& name) {
    Problem& problem = problems.emplace_back(NamedProblem{name, {}}).problem;
    problem.grid = {.size = size_, .centering = centering_};
    problem.grid.height = problem.grid.dx() * problem.grid.intervals(size_.ny, false);
    problem.edges = {value(0), value(0), value(0), value(1)};
    return problem;
  }

  // Heat crosses from left to right.
  Problem& add_slab(const std::string& name) {
    Problem& problem = add(name);
    problem.edges = {value(1), value(0), flux(0), flux(0)};
    return problem;
  }

  Problem& add_heated(const std::string& name) {
    Problem& problem = add(name);
    problem.edges[kTop] = value(0);
    problem.source = by_index([](Index i, Index j) { return noise(i, j); });
    return problem;
  }

  // A rectangle, in fractions of the grid.
  InputField box(double x0, double y0, double x1, double y1) const {
    return by_index([=, size = size_](Index i, Index j) {
      return x0 * size.nx <= i && i < x1 * size.nx && y0 * size.ny <= j && j < y1 * size.ny;
    });
  }

  // A source that sums to zero around a ring.
  InputField wave() const {
    return by_index([size = size_](Index i, Index j) {
      return std::sin(kTurn * i / size.nx) * (2 + std::cos(kTurn * j / size.ny));
    });
  }

  std::vector<NamedProblem> problems;

 private:
  Extent size_;
  Centering centering_;
};

void make_periodic(Problem& problem, bool x, bool y) {
  problem.grid.periodic_x = x;
  problem.grid.periodic_y = y;
  if (x) problem.edges[kLeft] = problem.edges[kRight] = {};
  if (y) problem.edges[kBottom] = problem.edges[kTop] = {};
}

Region material(InputField where, double k) {
  return {.where = std::move(where), .conductivity = Conductivity{{k}}};
}

InputField squares(Index side, double k) {
  return by_index([=](Index i, Index j) { return (i / side + j / side) % 2 == 1 ? k : 1; });
}

}  // namespace

std::vector<NamedProblem> uniform_problems(Extent size, Centering centering) {
  Catalogue all(size, centering);
  all.add("plate");
  all.add_heated("heated");
  all.add("mixed").edges = {flux(3), convection({20}, 1), value(2), flux(0)};
  all.add("weak_anchor").edges = {flux(1e-6), convection({1e-6}, 5), flux(0), flux(0)};
  all.add("varying_h").edges[kRight] = convection(by_index([](Index, Index j) { return 1.0 + j; }), 2);
  all.add("insulated").edges = {flux(1), flux(-1), flux(0), flux(0)};
  all.add("millikelvin").edges = {value(293.15), value(293.15), flux(0), value(293.153)};
  all.add_heated("reaction").reaction = {300};
  all.add("flat_cells").grid.height /= 100;
  all.add_slab("tall_cells").grid.height *= 100;
  all.problems.back().problem.source = all.wave();
  make_periodic(all.add_heated("ring_x"), true, false);
  make_periodic(all.add_heated("ring_y"), false, true);

  Problem& torus = all.add("torus");
  make_periodic(torus, true, true);
  torus.source = all.wave();

  Problem& segments = all.add("segments");
  segments.edges[kLeft] = {{.where = all.box(0, 0, 1, 0.4), .condition = {.value = InputField{2}}},
                           flux(0).front()};
  segments.edges[kBottom] = flux(0);

  Problem& tiny = all.add("tiny_units");
  tiny.grid.width *= 1e-9;
  tiny.grid.height *= 1e-9;
  tiny.conductivity.x = {1e-12};
  tiny.edges[kTop] = value(1e-20);
  return all.problems;
}

std::vector<NamedProblem> hard_problems(Extent size, Centering centering) {
  Catalogue all(size, centering);
  all.add_heated("checkerboard").conductivity.x = squares(37, 1e6);
  all.add_slab("driven_checkerboard").conductivity.x = squares(11, 1e6);
  all.add_heated("smooth").conductivity.x = by_index(
      [](Index i, Index j) { return std::pow(100, std::sin(i / 9.0) * std::cos(j / 7.0 + i / 31.0)); });
  all.add_slab("anchored_conductor").regions = {material(all.box(0, 0.2, 0.61, 0.7), 1e6)};
  all.add_slab("island").regions = {material(all.box(0.13, 0.2, 0.61, 0.7), 1e10)};
  all.add_slab("thin_wall").regions = {
      material(by_index([=](Index i, Index) { return i == (size.nx / 3 | 1); }), 1e-6)};
  all.add("thin_wire").regions = {
      material(by_index([=](Index i, Index j) { return i == (size.nx / 3 | 1) && j > 3; }), 1e6)};
  all.add_slab("speck").regions = {
      material(by_index([](Index i, Index j) { return i == 5 && 4 < j && j < 8; }), 1e9)};
  all.add_slab("holes").regions = {
      {.where = all.box(0.3, 0, 0.37, 0.8), .inactive = true},
      {.where = all.box(0.6, 0.3, 0.8, 0.5), .condition = {.value = InputField{3}}}};
  all.add_slab("pore").regions = {{.where = all.box(0.2, 0.2, 0.8, 0.8), .inactive = true},
                                  material(all.box(0.3, 0.3, 0.7, 0.7), 5)};
  all.add("layers").conductivity = {{1}, InputField{1e4}};
  all.problems.back().problem.regions = {
      {.where = all.box(0, 0.3, 1, 0.55), .conductivity = Conductivity{{1e-3}, InputField{10}}}};
  all.add("turning_grain").regions = {
      {.where = all.box(0, 0, 0.45, 1), .conductivity = Conductivity{{1e4}, InputField{1}}},
      {.where = all.box(0.45, 0, 1, 1), .conductivity = Conductivity{{1}, InputField{1e4}}}};
  all.add_slab("two_phases").conductivity.x =
      by_index([](Index i, Index j) { return noise(i, j) < 0.18 ? 1e6 : 1; });

  Problem& torus = all.add("torus_with_jumps");
  make_periodic(torus, true, true);
  torus.source = all.wave();
  torus.regions = {material(all.box(0.55, 0.1, 1, 0.6), 1e6)};
  return all.problems;
}

Problem problem_named(const std::string& name, Extent size, Centering centering) {
  for (const auto list : {uniform_problems, hard_problems}) {
    for (const NamedProblem& entry : list(size, centering)) {
      if (entry.name == name) return entry.problem;
    }
  }
  throw std::invalid_argument("no problem named " + name);
}

}  // namespace gridsolve
