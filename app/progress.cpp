#include "app/progress.hpp"

#include <fmt/core.h>

#include "app/console.hpp"
#include "io/config/settings.hpp"
#include "io/text/words.hpp"

namespace gridsolve {

void Progress::show(const Outcome& so_far, std::optional<double> remaining) {
  constexpr double kSecondsApart = 0.2;
  if (since_shown_.seconds() < kSecondsApart) return;
  since_shown_ = {};
  const double rate = static_cast<double>(so_far.iterations - first_iteration_) / since_start_.seconds();
  std::string line = fmt::format("iteration {}", so_far.iterations);
  if (!so_far.history.empty()) line += fmt::format(", {} {:.2e}", name_of(norm_), so_far.history.back().norm);
  line += fmt::format(", {:.{}f} iterations/s", rate, rate < 100 ? 1 : 0);
  if (remaining && rate > 0) line += fmt::format(", {} left", format_seconds(*remaining / rate));
  print_transient(line);
}

}  // namespace gridsolve
