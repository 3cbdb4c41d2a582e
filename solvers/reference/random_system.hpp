#pragma once

#include <cstdint>

#include "solvers/stencil.hpp"

namespace gridsolve::reference {

// Seeded random equations that take the given form at omega 1, with fixed points and leaks on the rim and, in
// the stored form, everywhere. Each value is a function of its place, so any size costs no memory.
class RandomSystem final : public System {
 public:
  RandomSystem(Topology topology, Form form, std::uint64_t seed);

  Topology topology() const override { return topology_; }
  std::optional<Interior> interior() const override;
  double assemble(Rect area, const Planes& planes) const override;
  Index free_points() const override;
  bool singular() const override;

 private:
  enum Stream : std::uint64_t { kEast, kNorth, kLeak, kRhs, kStart, kFixed };

  double noise(Stream stream, Index x, Index y) const;
  bool irregular(Index x, Index y) const { return form_ == Form::kStored || topology_.on_rim(x, y); }
  // Some rims are the same all along, and perhaps all fixed, as under a single edge condition.
  bool plain_rim() const { return form_ != Form::kStored && seed_ % 3 == 2; }
  double material(Stream stream, Index x, Index y) const {
    return plain_rim() ? noise(stream, 0, 0) : noise(stream, x, y);
  }
  bool fixed(Index x, Index y) const {
    return irregular(x, y) && material(kFixed, x, y) < (plain_rim() ? 0.5 : 0.2);
  }
  double start(Index x, Index y) const { return 1 + noise(kStart, x, y); }
  double east(Index x, Index y) const;
  double north(Index x, Index y) const;
  Coefficients<double> equation(Index x, Index y) const;

  Topology topology_;
  Form form_;
  std::uint64_t seed_;
  Interior interior_;
};

}  // namespace gridsolve::reference
