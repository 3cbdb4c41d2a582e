#pragma once

#include <span>
#include <string_view>

#include "layouts/layout.hpp"

namespace gridsolve {

// Points that one thread writes.
struct Share {
  int thread;
  Rect area;
};

// The 64-byte lines of one array that more than one thread writes. `element` is in bytes.
Index shared_lines(std::string_view layout, const Tiling& tiling, Index element,
                   std::span<const Share> shares);

}  // namespace gridsolve
