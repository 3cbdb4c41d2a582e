// Multigrid's executor: one launch a task, one thread a point, and one wait a trip that wants its totals.
#include "solvers/cuda/multigrid.hpp"

#include "solvers/cuda/lattice.cuh"
#include "solvers/multigrid/point_cursor.hpp"

namespace gridsolve::cuda {
namespace {

namespace mg = multigrid;

constexpr Index kMostSlots = 2048;

struct JoinTally {
  bool peak;

  __device__ double operator()(double a, double b) const { return !peak ? a + b : b > a ? b : a; }
};

// Where a trip gathers its totals. A step that tallies takes at most `count` blocks, each with a slot of its
// own for every tally.
struct Slots {
  double* partials = nullptr;  // none: the totals are not wanted
  Index count = 0;

  GRIDSOLVE_HD double* of(Index tally) const { return partials + tally * count; }
};

struct ClearSlots {
  Slots slots;

  __device__ void operator()(Index slot, Index tally) const {
    slots.of(tally)[slot] = tally < mg::kFirstPeak ? 0 : mg::Totals::kNoPeak;
  }
};

// What a step sees besides planes. Steps that need nothing are compiled once for both precisions of u.
struct NoIterate {};

template <class T>
struct Iterate {
  Equations<T> equations;
  T* u;
};

template <class H, class Step, class Context>
__device__ void apply_at(const Step& step, const Context& context, const Lattice& lattice, int x, int y,
                         mg::Totals& totals) {
  if constexpr (Step::kOnLayout) {
    const auto& equations = context.equations;
    const int row = wrapped(y + lattice.to_system_row, equations.op.topology.y.size);
    mg::LayoutCursor<H, decltype(equations.omega), Locator, int> at{
        {lattice.level, x, y, totals}, equations.op, context.u, equations.at, row};
    mg::formulas::apply(step, at);
  } else {
    mg::PointCursor<H, H, int> at{lattice.level, x, y, totals};
    mg::formulas::apply(step, at);
  }
}

template <class H, class Step, class Context>
__global__ void __launch_bounds__(kPointThreads, 1)
    step_kernel(const __grid_constant__ Step step, const __grid_constant__ Context context,
                const __grid_constant__ Lattice lattice, Cover cover, Slots slots) {
  mg::Totals totals;
  // Without tallies there is a block for each tile, and no loop.
  unsigned tile = blockIdx.x;
  do {
    lattice.for_points(cover.column_of(tile), [&](int x, int y) {
      mg::Totals with_point = totals;
      apply_at<H>(step, context, lattice, x, y, with_point);
      if (lattice.tallies(y)) totals = with_point;
    });
  } while (Step::kTallied != 0 && (tile += gridDim.x) < cover.tiles);

  if (slots.partials == nullptr) return;
#pragma unroll
  for (int tally = 0; tally < mg::kTallies; ++tally) {
    if ((Step::kTallied >> tally & 1) == 0) continue;
    const JoinTally join{tally >= mg::kFirstPeak};
    const double total = block_reduce(totals.of[tally], join, shared_memory<double>(tally * kReduceBytes));
    double& partial = slots.of(tally)[blockIdx.x];
    if (thread_rank() == 0) partial = join(partial, total);
  }
}

// Between a plane and a dense copy of some of its rows.
template <class H>
struct MoveRows {
  mg::Plane<H> plane;
  Rect area;
  H* dense;
  bool to_plane;

  __device__ void operator()(Index x, Index y) const {
    H &stored = *plane.at(x, wrapped(y, plane.topology.y.size)), &copy = dense[area.offset(x, y)];
    (to_plane ? stored : copy) = to_plane ? copy : stored;
  }
};

template <class H, class T>
class DeviceExecutor final : public mg::Executor<H> {
 public:
  DeviceExecutor(const Equations<T>& equations, const DeviceArray<T>& u) : equations_(equations), u_(u) {}

  mg::OwnedPlane<H> allocate(const mg::PlaneSpec& spec) override {
    const mg::PlaneStorage storage(spec);
    const auto arrays =
        std::make_shared<std::pair<DeviceArray<H>, DeviceArray<Index>>>(storage.size, storage.rows);
    return {storage.view(arrays->first.data(), arrays->second.data()), arrays};
  }

  mg::Totals run(const mg::Trip<H>& trip, bool wanted) override {
    Slots slots;
    if (wanted) {
      slots.count = lesser(ceil_div(trip.level.extent().count(), kPointThreads), kMostSlots);
      slots.partials = partials_.at_least(mg::kTallies * slots.count);
      for_each({0, 0, slots.count, mg::kTallies}, ClearSlots{slots});
    }
    for (const mg::Task<H>& task : trip.tasks) {
      const Index ny = trip.level.y.size;
      const mg::Rows rows = trip.rows_of(task);
      for (Index turn = -ceil_div(greater(-rows.first, 0), ny); turn * ny < rows.last; ++turn) {
        std::visit([&](const auto& step) { launch_step(step, Lattice(trip, task, turn), slots); }, task.step);
      }
    }
    mg::Totals totals;
    if (!wanted) return totals;
    double* const sums = totals_.at_least(mg::kTallies);
    fold(slots.of(0), mg::kFirstPeak, slots.count, sums, JoinTally{false});
    fold(slots.of(mg::kFirstPeak), mg::kTallies - mg::kFirstPeak, slots.count, sums + mg::kFirstPeak,
         JoinTally{true});
    download(totals.of, totals_.data(), mg::kTallies);
    return totals;
  }

  void read(const mg::Plane<H>& plane, mg::Rows rows, std::span<H> dense) override {
    const Rect area{0, rows.first, plane.topology.x.size, rows.last};
    for_each(area, MoveRows<H>{plane, area, staging_.at_least(area.count()), false});
    download(dense.data(), staging_.data(), area.count());
  }

  void write(const mg::Plane<H>& plane, mg::Rows rows, std::span<const H> dense) override {
    const Rect area{0, rows.first, plane.topology.x.size, rows.last};
    upload(staging_.at_least(area.count()), dense.data(), area.count());
    for_each(area, MoveRows<H>{plane, area, staging_.data(), true});
  }

 private:
  template <class Step>
  void launch_step(const Step& step, const Lattice& lattice, Slots slots) {
    if (lattice.packed.empty()) return;
    const Cover cover(lattice.packed);
    const bool tallies = slots.partials != nullptr && Step::kTallied != 0;
    const Index blocks = tallies ? lesser(cover.tiles, slots.count) : cover.tiles;
    const auto launch_with = [&]<class Context>(const Context& context) {
      launch(step_kernel<H, Step, Context>, blocks,
             {cover.threads, tallies ? mg::kTallies * kReduceBytes : 0}, step, context, lattice, cover,
             slots);
    };
    if constexpr (Step::kOnLayout) {
      launch_with(Iterate<T>{equations_, u_.data()});
    } else {
      launch_with(NoIterate{});
    }
  }

  const Equations<T>& equations_;
  const DeviceArray<T>& u_;
  DeviceArray<double> partials_, totals_;
  DeviceArray<H> staging_;
};

}  // namespace

template <class T>
void provide_executors(mg::Executors& executors, const Equations<T>& equations, const DeviceArray<T>& u) {
  executors.narrow = std::make_unique<DeviceExecutor<float, T>>(equations, u);
  executors.wide = std::make_unique<DeviceExecutor<double, T>>(equations, u);
}

template void provide_executors(mg::Executors&, const Equations<float>&, const DeviceArray<float>&);
template void provide_executors(mg::Executors&, const Equations<double>&, const DeviceArray<double>&);

Facts smoother_facts(const Gpu& gpu) {
  return kernel_facts("multigrid smoother", step_kernel<float, mg::Relax<float, false>, NoIterate>,
                      {kPointBlock}, gpu);
}

}  // namespace gridsolve::cuda
