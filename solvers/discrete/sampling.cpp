#include "solvers/discrete/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "solvers/errors.hpp"
#include "solvers/fold.hpp"

namespace gridsolve {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

double least(Allowed allowed) {
  if (allowed == Allowed::kFinite) return -kLargest;
  return allowed == Allowed::kNonNegative ? 0 : std::numeric_limits<double>::min();
}

bool is_allowed(Allowed allowed, double value) { return value >= least(allowed) && value <= kLargest; }

[[noreturn]] void refuse_value(const InputField& field, Allowed allowed, double value,
                               const std::string& place) {
  const char* rule = !std::isfinite(value) ? "it must be a finite number"
                     : allowed == Allowed::kNonNegative
                         ? "it must not be negative"
                         : "a conductivity must be above zero. Cut out what does "
                           "not conduct with a region that has `inactive: true`";
  const std::string shown = std::isnan(value) ? "NaN" : fmt::format("{:g}", value);
  refuse(field.origin, fmt::format("the value is {}{}, but {}", shown, place, rule));
}

}  // namespace

void refuse(const std::string& origin, const std::string& message) {
  throw InputError(origin.empty() ? message : origin + ": " + message);
}

void sample(const InputField& field, const Places& places, double* out) {
  if (field.varies()) {
    field.sampler(places, out);
  } else {
    std::fill_n(out, places.area.count(), field.constant);
  }
}

bool all_allowed(Allowed allowed, const double* values, Index count) {
  const double low = least(allowed);
  return fold(count, [=](Index i) { return ((values[i] >= low) & (values[i] <= kLargest)) ? 0.0 : 1.0; }) ==
         0;
}

void check(const InputField& field, Allowed allowed, const Places& places, const double* values, Rect used) {
  for (Index y = used.y0; y < used.y1; ++y) {
    for (Index x = used.x0; x < used.x1; ++x) {
      const double value = values[places.area.offset(x, y)];
      if (is_allowed(allowed, value)) continue;
      refuse_value(
          field, allowed, value,
          fmt::format(" at x = {:g}, y = {:g} (column {}, row {}, from 0 at the lower left)",
                      places.x.value_or(places.grid.x(x)), places.y.value_or(places.grid.y(y)), x, y));
    }
  }
}

void check_constant(const InputField& field, Allowed allowed) {
  if (!is_allowed(allowed, field.constant)) refuse_value(field, allowed, field.constant, "");
}

double value_at(const InputField& field, Allowed allowed, const Places& place) {
  double value = 0;
  sample(field, place, &value);
  check(field, allowed, place, &value, place.area);
  return value;
}

}  // namespace gridsolve
