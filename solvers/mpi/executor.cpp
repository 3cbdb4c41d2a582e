#include "solvers/mpi/executor.hpp"

#include <deque>
#include <tuple>

#include "solvers/mpi/exchange.hpp"
#include "solvers/mpi/ownership.hpp"

namespace gridsolve::mpi {
namespace {

using namespace multigrid;

template <class H>
bool reads_iterate(const Task<H>& task) {
  const auto on_layout = []<class Step>(const Step&) { return Step::kOnLayout; };
  return std::visit(on_layout, task.step) && !std::holds_alternative<Import<H>>(task.step) &&
         !std::holds_alternative<Correct<H>>(task.step);
}

template <class H>
class SpreadExecutor final : public Executor<H> {
 public:
  SpreadExecutor(std::unique_ptr<Executor<H>> own, Strip strip)
      : own_(std::move(own)), strip_(std::move(strip)), levels_(ownership_of_levels(strip_.decomposition)) {}

  OwnedPlane<H> allocate(const PlaneSpec& whole_plane) override {
    // Planes whose rows share slots are tiny, and every rank works them out for itself.
    if (!whole_plane.slots.empty()) return own_->allocate(whole_plane);
    PlaneSpec spec = whole_plane;
    const Axis axis = spec.topology.y;
    const Interval used = levels_.at(axis.size).used(rank_);
    spec.held = {used.begin - kMultigridHalo, used.end + kMultigridHalo};
    if (!axis.periodic) spec.held = {greater(spec.held.first, 0), lesser(spec.held.last, axis.size)};
    if (used.size() == 0) spec = {spec.topology, std::vector<Index>(axis.size, PlaneSpec::kZeroRow)};
    OwnedPlane<H> plane = own_->allocate(spec);
    forget_freed_planes();
    if (whole_plane.lifetime == 0) planes_.push_back({plane, plane.storage});
    return plane;
  }

  Totals run(const Trip<H>& whole_trip, bool wanted) override {
    if (whole_trip.replicated) return own_->run(whole_trip, wanted);
    const Index height = whole_trip.level.y.size;
    start_fetching(whole_trip);
    Totals totals;
    if (const Interval owned = levels_.at(height).owned[rank_]; owned.size() > 0) {
      Trip<H> trip = whole_trip;
      if (owned.size() < height) trip.owned = {owned.begin, owned.end};
      trip.first_system_row = strip_.first_system_row;
      if (!has_own_inputs(trip)) finish_fetching();
      totals = arrivals_.empty() ? own_->run(trip, wanted)
                                 : own_->run_overlapped(trip, wanted, [this] { finish_fetching(); });
    }
    finish_fetching();
    for (const Task<H>& task : whole_trip.tasks) {
      std::visit(
          [&](const auto& step) {
            for (const Plane<H>& output : step.outputs())
              note_written(output, output.topology.y.size < height);
          },
          task.step);
    }
    return wanted ? over_all_ranks(totals) : totals;
  }

  // Rank 0 gathers a plane that is spread, and the others pass no array.
  void read(const Plane<H>& plane, Rows rows, std::span<H> dense) override {
    const Spread* spread = find(plane);
    if (spread == nullptr) return dense.empty() ? void() : own_->read(plane, rows, dense);
    const Rect area = rect_of(plane, {rows.first, rows.last});
    const auto has = [&](int rank) { return current_rows(*spread, rank); };
    const auto in_dense = [&](Rect piece) { return dense.subspan(area.offset(0, piece.y0), piece.count()); };
    const Route route(has, [&](int rank) { return rank == 0 ? std::vector{area} : std::vector<Rect>{}; });
    exchange_.start(route, reader(plane));
    if (const Rect own = intersect(area, has(0)); rank_ == 0) reader(plane)(own, in_dense(own).data());
    exchange_.finish(
        [&](Rect piece, const H* values) { std::copy_n(values, piece.count(), in_dense(piece).data()); });
  }

  void write(const Plane<H>& plane, Rows rows, std::span<const H> dense) override {
    if (find(plane) == nullptr) return own_->write(plane, rows, dense);
    note_written(plane, false);
    const Rect area = rect_of(plane, {rows.first, rows.last});
    const auto wants = [&](int rank) { return current_rows(*find(plane), rank); };
    const auto in_dense = [&](Rect piece) { return dense.data() + area.offset(0, piece.y0); };
    const Route route([&](int rank) { return rank == 0 ? area : Rect{}; },
                      [&](int rank) { return std::vector{wants(rank)}; });
    exchange_.start(route,
                    [&](Rect piece, H* values) { std::copy_n(in_dense(piece), piece.count(), values); });
    if (const Rect own = intersect(area, wants(0)); rank_ == 0) writer(plane)(own, in_dense(own));
    exchange_.finish(writer(plane));
  }

  bool hosts_coarsest() const override { return rank_ == 0; }

 private:
  // A plane that is spread over the ranks, and outlasts a trip.
  struct Spread {
    Plane<H> plane;
    std::weak_ptr<void> storage;
    bool inherited = false;        // it was last written from the taller level, by that level's owners
    Index depth = kMultigridHalo;  // how many rows around those that a rank uses are current
  };

  static Rect rect_of(const Plane<H>& plane, Interval rows) {
    return {0, rows.begin, plane.topology.x.size, rows.end};
  }

  Rect current_rows(const Spread& spread, int rank) const {
    const Ownership& level = levels_.at(spread.plane.topology.y.size);
    return rect_of(spread.plane, (spread.inherited ? level.inherited : level.owned)[rank]);
  }

  auto reader(const Plane<H>& plane) {
    return [&](Rect piece, H* values) {
      own_->read(plane, {piece.y0, piece.y1}, std::span(values, piece.count()));
    };
  }

  auto writer(const Plane<H>& plane) {
    return [&](Rect piece, const H* values) {
      own_->write(plane, {piece.y0, piece.y1}, std::span(values, piece.count()));
    };
  }

  void forget_freed_planes() {
    std::erase_if(planes_, [](const Spread& spread) { return spread.storage.expired(); });
  }

  Spread* find(const Plane<H>& plane) {
    forget_freed_planes();
    const auto found =
        std::ranges::find(planes_, plane.data, [](const Spread& spread) { return spread.plane.data; });
    return found == planes_.end() ? nullptr : &*found;
  }

  void note_written(const Plane<H>& plane, bool inherited) {
    if (Spread* spread = find(plane)) *spread = {plane, spread->storage, inherited, -1};
  }

  // Steps do not list what they read, so this renews whatever is stale on the level, and on the next if the
  // trip interpolates from that.
  void start_fetching(const Trip<H>& trip) {
    const Index height = trip.level.y.size, reach = trip.tasks.back().lag + kGhostRows;
    if (std::ranges::any_of(trip.tasks, reads_iterate<H>)) {
      strip_.start_fetching_iterate(reach);
      arrivals_.push_back(strip_.finish_fetching_iterate);
    }
    forget_freed_planes();
    for (Spread& spread : planes_) {
      if (spread.plane.topology.extent() == trip.level.extent()) fetch(spread, reach);
    }
    for (const Task<H>& task : trip.tasks) {
      const auto* step = std::get_if<Interpolate<H>>(&task.step);
      if (step != nullptr)
        fetch(*find(step->coarse), step->coarse.topology.y.size < height ? reach / 2 + 1 : reach);
    }
  }

  void finish_fetching() {
    for (const auto& arrive : std::exchange(arrivals_, {})) arrive();
  }

  // Whether the rank has kept its rows on this level and the next, and so waits only for their halo.
  bool has_own_inputs(const Trip<H>& trip) const {
    const auto kept = [&](Index height) {
      return levels_.at(height).owned[rank_] == levels_.at(height).inherited[rank_];
    };
    return trip.partial() && kept(trip.level.y.size) && kept(ceil_div(trip.level.y.size, 2));
  }

  void fetch(Spread& spread, Index depth) {
    if (depth <= spread.depth) return;
    const Plane<H>& plane = spread.plane;
    const auto [width, height] = plane.topology.extent();
    const auto wants = [&](int rank) {
      const Interval used = levels_.at(plane.topology.y.size).used(rank);
      std::vector<Rect> pieces;
      if (used.size() == 0) return pieces;
      for (const Interval rows : around(plane.topology.y, used, depth))
        pieces.push_back(rect_of(plane, rows));
      return pieces;
    };
    const auto has = [&](int rank) { return current_rows(spread, rank); };
    if (fetches_.size() <= arrivals_.size()) fetches_.resize(arrivals_.size() + 1);
    Exchange<H>& exchange = fetches_[arrivals_.size()];
    exchange.start(routes_.try_emplace({width, height, spread.inherited, depth}, has, wants).first->second,
                   reader(plane));
    arrivals_.push_back([this, &exchange, plane] { exchange.finish(writer(plane)); });
    spread.depth = depth;
  }

  const int rank_ = world().rank;
  std::unique_ptr<Executor<H>> own_;
  Strip strip_;
  std::map<Index, Ownership> levels_;
  std::vector<Spread> planes_;
  std::map<std::tuple<Index, Index, bool, Index>, Route> routes_;
  Exchange<H> exchange_;  // for whole planes
  std::deque<Exchange<H>> fetches_;
  std::vector<std::function<void()>> arrivals_;  // each finishes a fetch that is under way
};

}  // namespace

Executors spread_executors(Executors own, const Strip& strip) {
  return {std::make_unique<SpreadExecutor<float>>(std::move(own.narrow), strip),
          std::make_unique<SpreadExecutor<double>>(std::move(own.wide), strip)};
}

Totals over_all_ranks(const Totals& own) {
  Totals totals;
  for (const Totals& each : from_each(own)) totals.include(each);
  return totals;
}

}  // namespace gridsolve::mpi
