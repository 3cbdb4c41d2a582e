#pragma once

#include <optional>

#include "app/stopwatch.hpp"
#include "solvers/solve.hpp"

namespace gridsolve {

// The progress line of one solve: iteration, norm, rate and time left. It is redrawn a few times a second.
class Progress {
 public:
  Progress(Norm norm, Index first_iteration) : norm_(norm), first_iteration_(first_iteration) {}

  void show(const Outcome& so_far, std::optional<double> remaining);

 private:
  Norm norm_;
  Index first_iteration_;
  Stopwatch since_start_, since_shown_;
};

}  // namespace gridsolve
