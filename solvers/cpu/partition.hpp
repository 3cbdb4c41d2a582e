// How blocks are dealt to threads.
#pragma once

#include <vector>

#include "layouts/layout.hpp"
#include "solvers/settings.hpp"

namespace gridsolve::cpu {

// One rectangle of blocks a thread. Some are empty where there are too few blocks.
std::vector<Rect> deal_blocks(const Tiling& tiling, int threads, Partition partition);

}  // namespace gridsolve::cpu
