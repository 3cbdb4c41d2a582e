// A grid with x and y swapped. The CPU works along rows, so a tall, narrow one is best solved lying down.
// The formulas are symmetric, and sweeps give the same bits either way.
#pragma once

#include "solvers/settings.hpp"
#include "solvers/system.hpp"

namespace gridsolve {

// Not where the settings ask for particular blocks, or for sweeps directly on the layout.
bool worth_transposing(Extent grid, const ExecutionSettings& execution);

constexpr Topology transposed(const Topology& topology) { return {topology.y, topology.x}; }
FieldReader transposed(FieldReader read);
FieldWriter transposed(FieldWriter write);

class TransposedSystem final : public System {
 public:
  explicit TransposedSystem(const System& upright) : upright_(upright) {}

  Topology topology() const override { return transposed(upright_.topology()); }
  std::optional<Interior> interior() const override;
  double assemble(Rect area, const Planes& planes) const override;
  std::vector<Rect> chunks() const override;
  Index free_points() const override { return upright_.free_points(); }
  bool singular() const override { return upright_.singular(); }

 private:
  const System& upright_;
};

}  // namespace gridsolve
