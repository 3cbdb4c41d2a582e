// How far the stages of a fused pass trail one another, and so how far around an area they read.
#pragma once

#include <span>
#include <vector>

#include "solvers/pass.hpp"

namespace gridsolve {

// An axis counted in the steps by which a change spreads. Red-black's seam takes none: it is updated between
// the sweeps of its two neighbours, so it goes with the point before it.
struct Steps {
  Axis axis;
  bool skips_seam;

  Index step_of(Index position) const { return position - (skips_seam ? laps(position + 1, axis.size) : 0); }
  Index start_of(Index step) const { return step + (skips_seam ? laps(step, axis.size - 1) : 0); }
  // The most positions that so many steps cover.
  Index span(Index steps) const { return steps + (skips_seam ? ceil_div(steps, axis.size - 1) : 0); }

  // These run past a periodic edge and stop at any other.
  Index before(Index begin, Index steps) const {
    return axis.periodic ? start_of(step_of(begin) - steps) : greater(begin - steps, 0);
  }
  Index after(Index end, Index steps) const {
    return axis.periodic ? start_of(step_of(end - 1) + 1 + steps) : lesser(end + steps, axis.size);
  }

  static Index laps(Index i, Index ring) { return (i < 0 ? i - ring + 1 : i) / ring; }
};

struct Skew {
  struct Lagged {
    Stage stage;
    Index lag;  // in steps behind the input
  };

  Skew(const Topology& topology, std::span<const Stage> pass) {
    const bool coloured = pass.front().colour != Stage::kEveryColour;
    x = {topology.x, coloured && topology.x.has_seam()};
    y = {topology.y, coloured && topology.y.has_seam()};
    for (const Stage& stage : pass) {
      // Colour 2 needs only its own row of colour 1. From colour 3 on, all is ready for the next colour 0.
      const bool follows_at_once =
          stage.colour == 2 || (stage.updates && !stages.empty() && stages.back().stage.colour >= 3);
      stages.push_back({stage, depth += follows_at_once ? 0 : 1});
    }
  }

  Rect grown(Rect area, Index steps) const {
    return {x.before(area.x0, steps), y.before(area.y0, steps), x.after(area.x1, steps),
            y.after(area.y1, steps)};
  }

  Rect read_for(Rect area) const { return grown(area, depth); }

  // How many points away, at most, lies anything that a point's result depends on.
  Index reach() const {
    const auto along = [&](Steps axis) { return axis.span(depth) + (axis.skips_seam ? 1 : 0); };
    return lesser(greater(along(x), along(y)), std::ssize(stages));
  }

  Steps x, y;
  std::vector<Lagged> stages;
  Index depth = 0;
};

}  // namespace gridsolve
