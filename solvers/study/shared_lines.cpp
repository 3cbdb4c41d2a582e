#include "solvers/study/shared_lines.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "layouts/all.hpp"

namespace gridsolve {

Index shared_lines(std::string_view layout, const Tiling& tiling, Index element,
                   std::span<const Share> shares) {
  constexpr Index kLineBytes = 64;
  constexpr std::uint16_t kNobody = 0, kSeveral = 0xffff;
  if (std::ranges::all_of(shares, [&](const Share& share) { return share.thread == shares[0].thread; }))
    return 0;
  std::vector<std::uint16_t> writers;
  with_layout(layout, tiling, [&](auto places) {
    writers.assign(ceil_div(places.size() * element, kLineBytes), kNobody);
    for (const Share& share : shares) {
      const std::uint16_t writer = share.thread + 1;
      const auto mark = [&](Segment segment) {
        const Index end = ceil_div((segment.offset + segment.count) * element, kLineBytes);
        for (Index line = segment.offset * element / kLineBytes; line < end; ++line) {
          writers[line] = writers[line] == kNobody || writers[line] == writer ? writer : kSeveral;
        }
      };
      for (Index y = share.area.y0; y < share.area.y1; ++y) {
        for_each_segment(places, y, share.area.x0, share.area.x1, mark);
      }
    }
  });
  return std::ranges::count(writers, kSeveral);
}

}  // namespace gridsolve
