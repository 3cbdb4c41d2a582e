#include "solvers/reference/random_system.hpp"

namespace gridsolve::reference {
namespace {

double inverse_diagonal(const Coefficients<double>& c) {
  return 1 / ((c.west + c.east) + (c.south + c.north) + c.leak);
}

}  // namespace

RandomSystem::RandomSystem(Topology topology, Form form, std::uint64_t seed)
    : topology_(topology), form_(form), seed_(seed), interior_{{1, 1, 1, 1, 0, 0, 0}, false} {
  Coefficients<double>& c = interior_.coefficients;
  if (form == Form::kUniform) {
    c.south = c.north = 0.3;
    c.leak = 0.01;
  }
  if (form != Form::kLaplace) {
    c.rhs = 0.05;
    interior_.rhs_varies = form == Form::kStored || seed % 4 != 0;
  }
  c.inverse_diagonal = inverse_diagonal(c);
}

std::optional<Interior> RandomSystem::interior() const {
  return form_ == Form::kStored ? std::nullopt : std::optional(interior_);
}

// Uniform in [0, 1), by a multiplicative hash of the place.
double RandomSystem::noise(Stream stream, Index x, Index y) const {
  std::uint64_t hash = seed_ * 8 + stream;
  for (const Index part : {topology_.x.wrap(x), topology_.y.wrap(y), Index{1}}) {
    hash = (hash + part) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return static_cast<double>(hash >> 11) * 0x1p-53;
}

double RandomSystem::east(Index x, Index y) const {
  if (!topology_.x.has(x) || !topology_.x.has(x + 1)) return 0;
  return irregular(x, y) && irregular(x + 1, y) ? 0.2 + material(kEast, x, y) : interior_.coefficients.east;
}

double RandomSystem::north(Index x, Index y) const {
  if (!topology_.y.has(y) || !topology_.y.has(y + 1)) return 0;
  return irregular(x, y) && irregular(x, y + 1) ? 0.2 + material(kNorth, x, y) : interior_.coefficients.north;
}

Coefficients<double> RandomSystem::equation(Index x, Index y) const {
  Coefficients<double> c{east(x - 1, y), east(x, y), north(x, y - 1), north(x, y), 0, 0, 0};
  if (fixed(x, y)) return c;
  c.leak = irregular(x, y) ? 0.01 + material(kLeak, x, y) : interior_.coefficients.leak;
  c.rhs = irregular(x, y) || interior_.rhs_varies ? 0.1 * noise(kRhs, x, y) : interior_.coefficients.rhs;
  c.inverse_diagonal = inverse_diagonal(c);
  return c;
}

double RandomSystem::assemble(Rect area, const Planes& planes) const {
  const auto held = [&](Index x, Index y) { return fixed(x, y) ? start(x, y) : 0; };
  double rhs_squares = 0;
  for (Index y = area.y0; y < area.y1; ++y) {
    for (Index x = area.x0; x < area.x1; ++x) {
      const Coefficients<double> c = equation(x, y);
      const Coefficients<double*>& out = planes.coefficients;
      for (const auto& [plane, value] : {std::pair{out.west, c.west},
                                         {out.east, c.east},
                                         {out.south, c.south},
                                         {out.north, c.north},
                                         {out.leak, c.leak},
                                         {out.rhs, c.rhs},
                                         {out.inverse_diagonal, c.inverse_diagonal},
                                         {planes.start, start(x, y)}}) {
        if (plane != nullptr) plane[area.offset(x, y)] = value;
      }
      const double b = c.rhs + c.west * held(x - 1, y) + c.east * held(x + 1, y) + c.south * held(x, y - 1) +
                       c.north * held(x, y + 1);
      if (!fixed(x, y)) rhs_squares += b * b;
    }
  }
  return rhs_squares;
}

Index RandomSystem::free_points() const {
  Index count = 0;
  for (Index y = 0; y < topology_.y.size; ++y) {
    for (Index x = 0; x < topology_.x.size; ++x) count += fixed(x, y) ? 0 : 1;
  }
  return count;
}

bool RandomSystem::singular() const {
  return topology_.x.periodic && topology_.y.periodic && interior() && interior_.coefficients.leak == 0;
}

}  // namespace gridsolve::reference
