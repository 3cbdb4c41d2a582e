// Multigrid's executor: one launch a task, one thread a point, and one wait a trip that wants its totals.
#include "solvers/cuda/multigrid.hpp"

#include "solvers/cuda/for_each.cuh"
#include "solvers/multigrid/executor.hpp"
#include "solvers/multigrid/point_cursor.hpp"

namespace gridsolve::cuda {
namespace {

namespace mg = multigrid;

// A step that tallies takes at most this many blocks, each with a slot of its own for every tally.
constexpr int kSlots = 2048;
constexpr Index kTallyBytes = mg::kTallies * kReduceBytes;

struct JoinTally {
  bool peak;

  __device__ double operator()(double a, double b) const { return !peak ? a + b : b > a ? b : a; }
};

struct ClearSlots {
  double* partials;

  __device__ void operator()(Index slot, Index tally) const {
    partials[tally * kSlots + slot] = tally < mg::kFirstPeak ? 0 : mg::Totals::kNoPeak;
  }
};

// Positions [first, end), in 32 bits.
struct Span {
  int first, end;

  Span(Index from, Index to) : first(from), end(to) {}
  __device__ bool has(int i) const { return first <= i && i < end; }
};

// Where a task acts. Threads are packed onto its points: if it takes only every second column or row, the
// cover's coordinates count pairs.
struct Lattice {
  template <class H>
  Lattice(const mg::Trip<H>& trip, const mg::Task<H>& task)
      : level(trip.level.extent()),
        points(task.points),
        area_x(task.area.x0, task.area.x1),
        area_y(task.area.y0, task.area.y1),
        rows(trip.rows_of(task).first, trip.rows_of(task).last),
        tallied(trip.tallied_rows().first, trip.tallied_rows().last),
        first_system_row(trip.partial() ? trip.first_system_row : 0) {
    // Round an odd ring, a row's parity changes.
    const bool wraps = rows.first < 0 || rows.end > level.ny;
    if (!wraps) rows = {greater(rows.first, area_y.first), lesser(rows.end, area_y.end)};
    const bool even_rows = (points & (mg::kEvenEven | mg::kOddEven)) != 0;
    const bool odd_rows = (points & (mg::kEvenOdd | mg::kOddOdd)) != 0;
    step_x = (points & points >> 1 & (mg::kEvenEven | mg::kEvenOdd)) == 0 ? 2 : 1;
    step_y = wraps || (even_rows && odd_rows) ? 1 : 2;
    first_y = step_y == 2 && odd_rows ? 1 : 0;
  }

  Rect packed() const {
    return {area_x.first / step_x, rows.first / step_y, ceil_div(area_x.end, step_x),
            ceil_div(rows.end, step_y)};
  }

  // Calls use(x, y, row) if (i, j) stands for a point of the task. `row` is y before it is wrapped.
  template <class Use>
  __device__ void unpack(int i, int j, Use use) const {
    const int row = first_y + step_y * j, y = wrapped(row, level.ny);
    const int x = step_x * i + (step_x == 2 && !mg::includes(points, 0, y) ? 1 : 0);
    if (rows.has(row) && area_x.has(x) && area_y.has(y) && mg::includes(points, x, y)) use(x, y, row);
  }

  Extent level;
  mg::Points points;
  Span area_x, area_y, rows, tallied;
  int first_system_row, step_x, step_y, first_y;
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
                         int row, mg::Totals& totals) {
  if constexpr (Step::kOnLayout) {
    const auto& equations = context.equations;
    const int own_row = wrapped(row - lattice.first_system_row, equations.op.topology.y.size);
    mg::LayoutCursor<H, decltype(equations.omega), Locator, int> at{
        {lattice.level, x, y, totals}, equations.op, context.u, equations.at, own_row};
    mg::formulas::apply(step, at);
  } else {
    mg::PointCursor<H, H, int> at{lattice.level, x, y, totals};
    mg::formulas::apply(step, at);
  }
}

template <class H, class Step, class Context>
__global__ void __launch_bounds__(kPointThreads, 1)
    step_kernel(const __grid_constant__ Step step, const __grid_constant__ Context context,
                const __grid_constant__ Lattice lattice, Cover cover, double* partials) {
  mg::Totals totals;
  // Without tallies there is a block for each tile, and no loop.
  unsigned tile = blockIdx.x;
  do {
    cover.points_of(tile, [&](int i, int j) {
      lattice.unpack(i, j, [&](int x, int y, int row) {
        mg::Totals with_point = totals;
        apply_at<H>(step, context, lattice, x, y, row, with_point);
        if (lattice.tallied.has(row)) totals = with_point;
      });
    });
  } while (Step::kTallied != 0 && (tile += gridDim.x) < cover.tiles);

  if (partials == nullptr) return;
#pragma unroll
  for (int tally = 0; tally < mg::kTallies; ++tally) {
    if ((Step::kTallied >> tally & 1) == 0) continue;
    const JoinTally join{tally >= mg::kFirstPeak};
    const double total = block_reduce(totals.of[tally], join, shared_memory<double>(tally * kReduceBytes));
    double& partial = partials[tally * kSlots + blockIdx.x];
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
    if (wanted) for_each({0, 0, kSlots, mg::kTallies}, ClearSlots{partials_.data()});
    for (const mg::Task<H>& task : trip.tasks) {
      std::visit([&](const auto& step) { run_task(step, Lattice(trip, task), wanted); }, task.step);
    }
    mg::Totals totals;
    if (!wanted) return totals;
    fold(partials_.data(), mg::kFirstPeak, kSlots, totals_.data(), JoinTally{false});
    fold(partials_.data() + mg::kFirstPeak * kSlots, mg::kTallies - mg::kFirstPeak, kSlots,
         totals_.data() + mg::kFirstPeak, JoinTally{true});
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
  void run_task(const Step& step, const Lattice& lattice, bool wanted) {
    if (lattice.packed().empty()) return;
    const Cover cover(lattice.packed());
    const bool tallies = wanted && Step::kTallied != 0;
    const auto launch_with = [&](const auto& context) {
      launch(step_kernel<H, Step, std::decay_t<decltype(context)>>,
             tallies ? lesser(cover.tiles, kSlots) : cover.tiles, {cover.threads, tallies ? kTallyBytes : 0},
             step, context, lattice, cover, tallies ? partials_.data() : nullptr);
    };
    if constexpr (Step::kOnLayout) {
      launch_with(Iterate<T>{equations_, u_.data()});
    } else {
      launch_with(NoIterate{});
    }
  }

  const Equations<T>& equations_;
  const DeviceArray<T>& u_;
  DeviceArray<double> partials_{mg::kTallies * kSlots}, totals_{mg::kTallies};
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
