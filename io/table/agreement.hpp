// Checks that runs which differ only in their execution settings gave the same field.
#pragma once

#include "io/table/record.hpp"
#include "layouts/geometry.hpp"

namespace gridsolve {

struct Agreement {
  Index compared = 0;       // pairs of runs
  Index without_field = 0;  // those of them that were compared by /results alone
  std::vector<std::string> faults = {};
};

// Relaxation must give the same bits, subnormal values aside. So must multigrid where only the threads
// differ; elsewhere it must agree within its tolerance. A stop may move by one check.
Agreement check_agreement(std::span<const Record> records);

}  // namespace gridsolve
