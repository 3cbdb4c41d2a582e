// How blocks are dealt to threads.
#pragma once

#include <vector>

#include "layouts/layout.hpp"
#include "solvers/settings.hpp"

namespace gridsolve::cpu {

// One rectangle of blocks a thread. Some are empty where there are too few blocks.
std::vector<Rect> deal_blocks(const Tiling& tiling, int threads, Partition partition);

// The rectangles that make up `outer` without `inner`, which lies in it.
std::vector<Rect> frame_around(Rect inner, Rect outer);

}  // namespace gridsolve::cpu
