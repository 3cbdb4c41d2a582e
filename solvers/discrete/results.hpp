// The answers that are read off a solved field.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "solvers/discrete/discretisation.hpp"

namespace gridsolve {

using NamedValues = std::vector<std::pair<std::string, double>>;

struct Results {
  NamedValues totals;  // min, max, mean, integral, balance, and those that apply only to some problems
  NamedValues flux, probes;
  std::vector<std::string> notes;  // what the summary should say beside the numbers
};

// The field as users see it: NaN where inactive and, if `centre` is set, each unanchored part shifted to zero
// mean. A checkpoint leaves that unset, so that it resumes bit for bit.
FieldReader presented_field(const Discretisation& discretisation, FieldReader iterate, bool centre);

// These take a presented field.
Results compute_results(const Discretisation& discretisation, const FieldReader& field);
FieldReader flux_x_field(const Discretisation& discretisation, FieldReader field);
FieldReader flux_y_field(const Discretisation& discretisation, FieldReader field);

// At each point the number of the last region that covers it, counting from 1, or 0.
FieldReader region_field(const Discretisation& discretisation);

}  // namespace gridsolve
