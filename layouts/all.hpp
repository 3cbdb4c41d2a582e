// The one list of layouts. The command line, both back ends and the typed tests are made from it.
#pragma once

#include <array>
#include <stdexcept>
#include <string>

#include "layouts/blocked.hpp"
#include "layouts/morton.hpp"
#include "layouts/row_major.hpp"

namespace gridsolve {

template <template <class...> class List>
using AllLayouts = List<RowMajor, Blocked, Morton>;

template <class... Ls>
struct LayoutList {
  static_assert((Layout<Ls> && ...));
  static constexpr std::array<std::string_view, sizeof...(Ls)> kNames{Ls::kName...};

  template <class Use>
  static void visit(std::string_view name, Tiling tiling, Use use) {
    if (!((name == Ls::kName && (use(Ls(tiling)), true)) || ...)) {
      throw std::invalid_argument("unknown layout " + std::string(name));
    }
  }
};

inline constexpr auto kLayoutNames = AllLayouts<LayoutList>::kNames;

// Calls use(layout) with the layout of that name.
template <class Use>
void with_layout(std::string_view name, Tiling tiling, Use use) {
  AllLayouts<LayoutList>::visit(name, tiling, use);
}

}  // namespace gridsolve
