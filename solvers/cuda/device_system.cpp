#include "solvers/cuda/device_system.hpp"

#include "layouts/all.hpp"
#include "solvers/cuda/transfer.hpp"

namespace gridsolve::cuda {

template <class T>
DeviceSystem<T>::DeviceSystem(const Gpu& gpu, const System& system, const BackendPlan& plan, int spares)
    : gpu_(gpu) {
  const std::optional<Interior> interior = interior_for(system, plan);
  const Tiling tiling(system.topology().extent(), plan.execution.block.value());
  with_layout(plan.execution.layout, tiling, [&]<Layout L>(L layout) {
    using Loaded = LoadedSystem<T, L>;
    gpu.require_memory(static_cast<double>(layout.size()) * sizeof(T) *
                       (Loaded::array_count(interior) + spares));
    const Loaded loaded(system, interior, layout, [](Field<T, L>& /*untouched*/) {});
    const auto place = [&](const T* host, Index count) {
      return coefficients_.emplace_back(host, count).data();
    };
    u = DeviceArray<T>(loaded.u.data(), layout.size());
    block_table_ = DeviceArray(block_table(layout));
    magnitudes = loaded.magnitudes;
    equations = {loaded.view(place), Locator(layout, block_table_.data()),
                 form_of(interior, plan.relaxation.omega), T(plan.relaxation.omega),
                 T(magnitudes.square_scale)};
  });
}

// Calls move(rows, offset) for runs of whole rows that fit a small staging array.
template <class T>
template <class Move>
void DeviceSystem<T>::in_pieces(Rect area, Move move) const {
  constexpr Index kPoints = 1 << 21;
  if (area.empty()) return;
  const std::lock_guard lock(staging_mutex_);
  gpu_.make_current();
  const Index height = ceil_div(kPoints, area.width());
  for (Index y = area.y0; y < area.y1; y += height) {
    const Rect rows = intersect({area.x0, y, area.x1, y + height}, area);
    staging_.at_least(rows.count());
    move(rows, area.offset(area.x0, y));
  }
}

template <class T>
void DeviceSystem<T>::read(Rect area, double* values) const {
  in_pieces(area, [&](Rect rows, Index offset) {
    gather(u.data(), equations.at, rows, staging_.data());
    download(values + offset, staging_.data(), rows.count());
  });
}

template <class T>
void DeviceSystem<T>::write(Rect area, const double* values) {
  in_pieces(area, [&](Rect rows, Index offset) {
    upload(staging_.data(), values + offset, rows.count());
    scatter(staging_.data(), equations.at, rows, u.data());
  });
}

template class DeviceSystem<float>;
template class DeviceSystem<double>;

}  // namespace gridsolve::cuda
