// Each step's own formula is run at one point, on a cursor that notes what it touches and on values that
// count their operations. So the model follows the formulas with no table to keep up.
#include "solvers/multigrid/cost_meter.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "solvers/multigrid/point_cursor.hpp"

namespace gridsolve::multigrid {
namespace {

// Stands for a value at a free point. Work on constants alone is done once, and is not counted.
struct Counted {
  int* flops = nullptr;

  friend Counted operator+(Counted a, Counted b) {
    int* flops = a.flops != nullptr ? a.flops : b.flops;
    if (flops != nullptr) ++*flops;
    return {flops};
  }
  friend Counted operator-(Counted a, Counted b) { return a + b; }
  friend Counted operator*(Counted a, Counted b) { return a + b; }
  friend Counted operator/(Counted a, Counted b) { return a + b; }
  Counted operator-() const { return *this; }
  Counted& operator+=(Counted other) { return *this = *this + other; }
  friend bool operator>(Counted, Counted) { return true; }
  friend bool operator==(Counted, Counted) { return false; }
};

Points parity_of(int x, int y) { return 1U << ((x & 1) + 2 * (y & 1)); }

// The quarters of an array that a trip uses, and those that one task reads from the rows below and above.
struct Use {
  Points touched = 0, written = 0, below = 0, above = 0;
};

// The back end's own arrays have no plane to go by.
constexpr char kIterate = 0, kCoefficients = 0;

template <class H>
struct Probe {
  using V = Counted;

  Extent level;
  int x, y;
  std::map<const void*, Use>& uses;
  int flops = 0;

  V constant(double /*value*/) const { return {}; }
  void tally(Tally /*which*/, V /*term*/) { ++flops; }

  V operator()(const Plane<H>& plane, int dx = 0, int dy = 0) { return load(plane.data, dx, dy); }
  V coefficient(const Plane<H>& plane, int dx = 0, int dy = 0) {
    return touch(plane.data, parity_of(x + dx, y + dy));
  }
  V coarse(const Plane<H>& plane, int /*dx*/, int /*dy*/) { return touch(plane.data, kAllPoints); }
  void store(const Plane<H>& plane, V /*value*/) { write(plane.data, parity_of(x, y)); }
  void store_coarse(const Plane<H>& plane, V /*value*/) { write(plane.data, kAllPoints); }

  Coefficients<V> equation() {
    const V c = touch(&kCoefficients, kAllPoints);
    return {c, c, c, c, c, c, c};
  }
  V iterate() { return load(&kIterate, 0, 0); }
  Star<V> star() { return {iterate(), iterate(), iterate(), load(&kIterate, 0, -1), load(&kIterate, 0, 1)}; }
  void set_iterate(V /*value*/) { write(&kIterate, kAllPoints); }

  V touch(const void* array, Points points) {
    uses[array].touched |= points;
    return {&flops};
  }

  V load(const void* array, int dx, int dy) {
    if (dy != 0) (dy < 0 ? uses[array].below : uses[array].above) |= parity_of(x + dx, y + dy);
    return touch(array, parity_of(x + dx, y + dy));
  }

  // A store fetches its line first.
  void write(const void* array, Points points) {
    touch(array, points);
    uses[array].written |= points;
  }
};

template <class H>
class MeteredExecutor final : public Executor<H> {
 public:
  MeteredExecutor(std::unique_ptr<Executor<H>> inner, CostMeter& meter)
      : inner_(std::move(inner)), meter_(meter) {}

  // Short-lived planes stay in cache, and so do the few rows that a uniform problem's planes share.
  OwnedPlane<H> allocate(const PlaneSpec& spec) override {
    costs_.clear();
    OwnedPlane<H> plane = inner_->allocate(spec);
    const bool travels = spec.lifetime == 0 && spec.slots.empty();
    bytes_[plane.data] = travels ? static_cast<double>(spec.topology.extent().count()) * sizeof(H) : 0;
    return plane;
  }

  Totals run(const Trip<H>& trip, bool wanted) override {
    if (meter_.on) count(trip);
    return inner_->run(trip, wanted);
  }

  void read(const Plane<H>& plane, Rows rows, std::span<H> dense) override {
    inner_->read(plane, rows, dense);
  }
  void write(const Plane<H>& plane, Rows rows, std::span<const H> dense) override {
    inner_->write(plane, rows, dense);
  }
  bool hosts_coarsest() const override { return inner_->hosts_coarsest(); }

 private:
  // Every cycle makes the same few trips, so each is worked out once.
  void count(const Trip<H>& trip) {
    shape_ = {trip.level.x.size, trip.level.y.size};
    for (const Task<H>& task : trip.tasks)
      shape_.push_back(task.step.index() * (kAllPoints + 1) + task.points);
    auto known = costs_.find(shape_);
    if (known == costs_.end()) known = costs_.emplace(shape_, cost_of(trip)).first;
    meter_.add(known->second);
  }

  LevelCost cost_of(const Trip<H>& trip) {
    LevelCost cost{trip.level};
    const Extent size = trip.level.extent();
    std::map<const void*, Use> uses;
    for (const Task<H>& task : trip.tasks) {
      for (int quarter = 0; quarter < 4; ++quarter) {
        Probe<H> probe{size, quarter % 2, quarter / 2, uses};
        if (!includes(task.points, probe.x, probe.y)) continue;
        std::visit([&](const auto& step) { formulas::apply(step, probe); }, task.step);
        cost.flops += probe.flops * (task.area.count() / 4.0);
      }
      // A row holds two of the quarters, and a border lies between rows of either parity.
      const double share = static_cast<double>(task.area.count()) / size.count();
      for (auto& [array, use] : uses) {
        const int quarters =
            std::popcount(std::exchange(use.below, 0)) + std::popcount(std::exchange(use.above, 0));
        cost.across_a_row +=
            share * size.nx * quarters / 4 * (array == &kIterate ? meter_.element : sizeof(H));
      }
    }
    bytes_[&kIterate] = static_cast<double>(size.count()) * meter_.element;
    bytes_[&kCoefficients] = bytes_[&kIterate] * (meter_.arrays - 1);
    for (const auto& [array, use] : uses) {
      cost.read += bytes_[array] * std::popcount(use.touched) / 4;
      cost.written += bytes_[array] * std::popcount(use.written) / 4;
    }
    return cost;
  }

  std::unique_ptr<Executor<H>> inner_;
  CostMeter& meter_;
  std::map<const void*, double> bytes_;  // that travel when the whole array does
  std::vector<Index> shape_;
  std::map<std::vector<Index>, LevelCost> costs_;  // by shape
};

}  // namespace

void CostMeter::add(const LevelCost& trip) {
  auto total = std::ranges::find(levels, trip.level.extent(),
                                 [](const LevelCost& cost) { return cost.level.extent(); });
  if (total == levels.end()) total = levels.insert(total, {trip.level});
  total->flops += trip.flops;
  total->read += trip.read;
  total->written += trip.written;
  total->across_a_row += trip.across_a_row;
}

void CostMeter::watch(Executors& executors) {
  executors.narrow = std::make_unique<MeteredExecutor<float>>(std::move(executors.narrow), *this);
  executors.wide = std::make_unique<MeteredExecutor<double>>(std::move(executors.wide), *this);
}

}  // namespace gridsolve::multigrid
