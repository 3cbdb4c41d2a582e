// A trip is one pass through memory: its tasks follow each other up the rows, each a little behind the last.
// Threads take bands of rows. Each task keeps its lag away from the borders between them, and the wedges that
// this leaves are filled in afterwards. So nothing is computed twice, and the bands do not show in the
// result. Where a level has too few rows for that, the threads take each task together instead.
#include "solvers/cpu/multigrid.hpp"

#include <omp.h>

#include <algorithm>
#include <map>

#include "layouts/buffer.hpp"
#include "solvers/cpu/caches.hpp"
#include "solvers/cpu/flush_subnormals.hpp"

namespace gridsolve::cpu {
namespace {

using namespace multigrid;

// The rows on each side of a border that its wedge may touch.
constexpr Index kWedge = kMaxLag + 1;
// The same from either end of the rows that an MPI rank holds, where a wedge waits for the halo.
constexpr Index kEndWedge = kMaxLag + 2 * kGhostRows + kWedge;
constexpr Index kPointsWorthAThread = 8192;

Index pipelined_bands(Extent level, int threads) {
  return std::clamp<Index>(lesser(level.ny / (2 * kWedge), level.count() / kPointsWorthAThread), 1, threads);
}

// Adds its own lifetime to `total`.
struct Stint {
  double& total;
  double start = omp_get_wtime();

  ~Stint() { total += omp_get_wtime() - start; }
};

template <class H>
class CpuExecutor final : public Executor<H> {
 public:
  CpuExecutor(const AnyFineGrid& grid, std::span<double> seconds, std::int64_t simd_target)
      : grid_(grid), seconds_(seconds), threads_(std::ssize(seconds)), kernel_(row_kernel<H>(simd_target)) {}

  OwnedPlane<H> allocate(const PlaneSpec& spec) override {
    struct Owner {
      PlaneStorage storage;
      Buffer<H> values{storage.size};
    };
    const Axis axis = spec.topology.y;
    if (spec.held.count() > 0 && spec.held.count() < axis.size) held_[axis.size] = spec.held;
    const auto owner = std::make_shared<Owner>(
        Owner{PlaneStorage(spec.lifetime > 0 && pipelines(spec.topology) ? recycled(spec) : spec)});
    return {owner->storage.view(owner->values.data(), owner->storage.rows.data()), owner};
  }

  Totals run(const Trip<H>& trip, bool wanted) override {
    if (pipelines(trip.level)) return run_in_bands(trip, wanted, borders_of(trip.level), {});
    row_totals_.assign(wanted ? trip.tallied_rows().count() : 0, {});
#pragma omp parallel num_threads(threads_)
    {
      [[maybe_unused]] const FlushSubnormals flush;
      RowRunner run_row(*this, trip, wanted);
      const Index band = omp_get_thread_num(),
                  bands = lesser(band_count(held_extent(trip.level), threads_), omp_get_num_threads());
      for (std::size_t t = 0; t < trip.tasks.size(); ++t) {
        const Rows rows = trip.rows_of(trip.tasks[t]);
        if (const Stint stint{seconds_[band]}; band < bands) {
          for (Index i = rows.count() * band / bands; i < rows.count() * (band + 1) / bands; ++i)
            run_row(t, rows.first + i);
        }
#pragma omp barrier
      }
    }
    return sum_of_rows();
  }

  // The bands draw back from the halo, which leaves a wedge at either end.
  Totals run_overlapped(const Trip<H>& trip, bool wanted, const std::function<void()>& arrive) override {
    std::vector<Index> borders = borders_of(trip.level);
    borders.front() = trip.owned.first + kGhostRows;
    borders.back() = trip.owned.last - kGhostRows;
    const auto too_close = [](Index below, Index above) { return above - below < 2 * kWedge; };
    if (pipelines(trip.level) && std::ranges::adjacent_find(borders, too_close) == borders.end())
      return run_in_bands(trip, wanted, borders, arrive);
    return Executor<H>::run_overlapped(trip, wanted, arrive);
  }

  void read(const Plane<H>& plane, Rows rows, std::span<H> dense) override {
    for_each_row(plane, rows, dense, [&](Index y, H* row) {
      for (Index x = 0; x < plane.topology.x.size; ++x) row[x] = *plane.at(x, y);
    });
  }

  void write(const Plane<H>& plane, Rows rows, std::span<const H> dense) override {
    for_each_row(plane, rows, dense, [&](Index y, const H* row) {
      for (Index x = 0; x < plane.topology.x.size; ++x) *plane.at(x, y) = row[x];
      plane.wrap_row(y);
    });
  }

 private:
  // One thread's way to run task t on row y, if the task has points there.
  class RowRunner {
   public:
    RowRunner(CpuExecutor& executor, const Trip<H>& trip, bool wanted)
        : executor_(executor), trip_(trip), tallied_(wanted ? trip.tallied_rows() : Rows{}) {}

    void operator()(std::size_t t, Index y) {
      const Task<H>& task = trip_.tasks[t];
      const Index row = trip_.level.y.wrap(y);
      if (trip_.level.y.periodic && !trip_.partial()) y = row;
      const Rows rows = trip_.rows_of(task);
      if (y < rows.first || y >= rows.last || row < task.area.y0 || row >= task.area.y1) return;
      if (!includes(task.points, 0, row) && !includes(task.points, 1, row)) return;
      const bool counts = tallied_.first <= y && y < tallied_.last;
      executor_.kernel_(trip_, task, executor_.grid_, y,
                        counts ? executor_.row_totals_[y - tallied_.first] : ignored_, lookahead);
    }

    Lookahead lookahead;

   private:
    CpuExecutor& executor_;
    const Trip<H>& trip_;
    Rows tallied_;
    Totals ignored_;
  };

  Totals run_in_bands(const Trip<H>& trip, bool wanted, const std::vector<Index>& borders,
                      const std::function<void()>& arrive) {
    row_totals_.assign(wanted ? trip.tallied_rows().count() : 0, {});
    const Index bands = std::ssize(borders) - 1, depth = trip.tasks.back().lag;
    const bool ring = trip.level.y.periodic && !trip.partial(), end_wedges = ring || arrive;
    const Rows all = trip.rows_of(trip.tasks.front());
    const auto on_team = [&](Index first, Index last, auto work) {
#pragma omp parallel for schedule(static, 1) num_threads(threads_) if (bands > 1 && last > first + 1)
      for (Index i = first; i < last; ++i) {
        [[maybe_unused]] const FlushSubnormals flush;
        const Stint stint{seconds_[omp_get_thread_num()]};
        RowRunner run_row(*this, trip, wanted);
        work(i, run_row);
      }
    };

    on_team(0, bands, [&](Index band, RowRunner& run_row) {
      const bool wedge_below = end_wedges || band > 0, wedge_above = end_wedges || band + 1 < bands;
      const Index first = wedge_below ? borders[band] : all.first,
                  last = wedge_above ? borders[band + 1] : all.last;
      for (Index front = first; front < last + depth; ++front) {
        aim(run_row.lookahead, trip, front + 2);
        for (std::size_t t = 0; t < trip.tasks.size(); ++t) {
          const Index lag = trip.tasks[t].lag, y = front - lag;
          if (y >= first + (wedge_below ? lag : 0) && y < last - (wedge_above ? lag : 0)) run_row(t, y);
        }
      }
    });
    if (arrive) arrive();
    on_team(end_wedges ? 0 : 1, arrive ? bands + 1 : bands, [&](Index border, RowRunner& run_row) {
      for (std::size_t t = 0; t < trip.tasks.size(); ++t) {
        const Index lag = trip.tasks[t].lag;
        const Index first = arrive && border == 0 ? all.first : borders[border] - lag;
        const Index last = border == bands ? all.last : borders[border] + lag;
        // On a short ring the wedge meets itself.
        for (Index y = first; y < lesser(last, first + trip.level.y.size); ++y) run_row(t, y);
      }
    });
    return sum_of_rows();
  }

  Totals sum_of_rows() const {
    Totals totals;
    for (const Totals& row : row_totals_) totals.include(row);
    return totals;
  }

  template <class Value, class Use>
  void for_each_row(const Plane<H>& plane, Rows rows, std::span<Value> dense, Use use) const {
#pragma omp parallel for num_threads(threads_) if (std::ssize(dense) > 8 * kPointsWorthAThread)
    for (Index y = rows.first; y < rows.last; ++y) {
      use(plane.topology.y.wrap(y), dense.data() + (y - rows.first) * plane.topology.x.size);
    }
  }

  // Where coefficients vary, so many arrays stream in that the hardware's own prefetching does better.
  void aim(Lookahead& lookahead, const Trip<H>& trip, Index y) const {
    const Step<H>& first = trip.tasks.front().step;
    const bool steady = !trip.steady.empty();
    lookahead.clear();
    if (steady && trip.level.extent().count() > caches().l2 / Index{sizeof(H)}) {
      for (const Plane<H>& plane : trip.distant) aim_at_row(lookahead, plane, trip.level.y, y);
    }
    if (!std::holds_alternative<Inspect<H>>(first) && !(steady && std::holds_alternative<Defect<H>>(first)))
      return;
    const auto at_system_row = [&]<class T>(const FineGrid<T>& fine) {
      static thread_local std::vector<Segment> row;
      row.clear();
      const auto [across, up] = fine.op.topology;
      fine.addressing->append_segments(up.wrap(trip.system_row(y)), 0, across.size, row);
      lookahead.add<T>(row, std::array<const T*, 2>{fine.u, fine.op.rhs});
    };
    std::visit(at_system_row, grid_);
  }

  // A plane of the next level has a row for every two, and so half a row for each.
  static void aim_at_row(Lookahead& lookahead, const Plane<H>& plane, Axis level, Index y) {
    const bool coarser = plane.topology.y.size < level.size;
    const Index row = coarser ? y / 2 + 1 : y;
    if (row < 0 || row >= plane.topology.y.size) return;
    for (const Index x : {0, 1}) {
      if (!coarser || x == (y & 1)) lookahead.add(plane.at(x, row), ceil_div(plane.topology.x.size, 2));
    }
  }

  Rows held_rows(const Topology& level) const {
    const auto known = held_.find(level.y.size);
    return known == held_.end() ? Rows{0, level.y.size} : known->second;
  }

  Extent held_extent(const Topology& level) const { return {level.x.size, held_rows(level).count()}; }

  bool pipelines(const Topology& level) const {
    return band_count(held_extent(level), threads_) == pipelined_bands(held_extent(level), threads_);
  }

  // Where the bands of a level begin, and where the last ends.
  std::vector<Index> borders_of(const Topology& level) const {
    const Rows held = held_rows(level);
    const Index bands = band_count(held_extent(level), threads_);
    std::vector<Index> borders;
    for (Index band = 0; band <= bands; ++band) borders.push_back(held.first + held.count() * band / bands);
    return borders;
  }

  // Short-lived rows take turns in a few slots for each band, which stay in cache. Wedges need their own.
  PlaneSpec recycled(PlaneSpec spec) const {
    const Axis axis = spec.topology.y;
    const std::vector<Index> borders = borders_of(spec.topology);
    spec.slots.assign(axis.size, PlaneSpec::kZeroRow);
    Index used = 0;
    for (std::size_t band = 0; band + 1 < borders.size(); ++band) {
      const Index turns = used;
      used += spec.lifetime + 1;
      for (Index y = borders[band]; y < borders[band + 1]; ++y) {
        const Index inset = y - borders[band];
        const bool near_halo =
            held_.contains(axis.size) && lesser(y - borders.front(), borders.back() - 1 - y) < kEndWedge;
        const bool in_wedge = near_halo || inset < kWedge || y >= borders[band + 1] - kWedge;
        if (axis.has(y)) spec.slots[axis.wrap(y)] = in_wedge ? used++ : turns + inset % (spec.lifetime + 1);
      }
    }
    return spec;
  }

  AnyFineGrid grid_;
  std::span<double> seconds_;
  int threads_;
  RowKernel<H> kernel_;
  std::map<Index, Rows> held_;      // by the height of the level, where this process has only part of it
  std::vector<Totals> row_totals_;  // summed in order, so that the number of threads does not show
};

}  // namespace

Index band_count(Extent level, int threads) {
  // A barrier after each task, and a trip through memory for it, must buy twice the threads.
  const Index in_step = std::min<Index>({level.ny / 2, level.count() / (4 * kPointsWorthAThread), threads});
  const Index pipelined = pipelined_bands(level, threads);
  return in_step >= 2 * pipelined ? in_step : pipelined;
}

Executors make_executors(const AnyFineGrid& grid, std::span<double> seconds, std::int64_t simd_target) {
  return {std::make_unique<CpuExecutor<float>>(grid, seconds, simd_target),
          std::make_unique<CpuExecutor<double>>(grid, seconds, simd_target)};
}

}  // namespace gridsolve::cpu
