#include "solvers/cpu/backend.hpp"

#include <omp.h>

#include "layouts/all.hpp"
#include "solvers/cpu/choices.hpp"
#include "solvers/cpu/multigrid.hpp"
#include "solvers/cpu/partition.hpp"
#include "solvers/cpu/sweeper.hpp"

namespace gridsolve::cpu {
namespace {

template <class T, Layout L>
class CpuBackend final : public Backend {
 public:
  CpuBackend(const System& system, const BackendPlan& plan, ExecutionSettings execution, L layout)
      : execution_(std::move(execution)),
        interior_(interior_for(system, plan)),
        addressing_(layout),
        loaded_(system, interior_, layout,
                [&](Field<T, L>& field) {
                  // Multigrid's threads take bands of rows, as those that load the arrays do.
                  if (!plan.multigrid) touch(field);
                }),
        sweeper_(
            {addressing_, loaded_.view(), form_of(interior_, plan.relaxation.omega), T(plan.relaxation.omega),
             T(loaded_.magnitudes.square_scale), find_simd_target(execution_.simd).id, exceeds_cache()},
            plan.relaxation.order, execution_) {
    const Pass sweep = plan_pass(system.topology(), plan.relaxation.order, 0, 1, 0, Norm::kResidual);
    if (!plan.multigrid) provide_spare(sweep);
  }

  std::vector<double> run(const Pass& pass) override { return sweep(pass, {}); }

  std::vector<double> run_overlapped(const Pass& pass, Rect inner,
                                     const std::function<void()>& arrive) override {
    return sweep(pass, {{inner, arrive}});
  }

  int passes_in_flight() const override { return sweeper_.passes_in_flight(); }

  void undo() override { std::swap(loaded_.u, *spare_); }

  void provide(multigrid::Executors& executors) override {
    sweeper_.forget();
    executors = make_executors(FineGrid<T>{&addressing_, loaded_.view(), loaded_.u.data()},
                               multigrid_seconds_, find_simd_target(execution_.simd).id);
  }

  bool holds_levels_on_host() const override { return true; }

  void read(Rect area, double* values) const override { loaded_.u.read(area, values); }

  void write(Rect area, const double* values) override {
    loaded_.u.write(area, values);
    sweeper_.forget();
  }

  double clock() override { return omp_get_wtime(); }
  Magnitudes magnitudes() const override { return loaded_.magnitudes; }
  ExecutionSettings execution() const override { return execution_; }

  void describe(Facts& machine, Facts& counters) const override {
    machine["simd"] = *execution_.simd;
    machine["threads"] = std::int64_t{*execution_.threads};
    std::vector<double> seconds = sweeper_.thread_seconds();
    for (std::size_t i = 0; i < seconds.size(); ++i) seconds[i] += multigrid_seconds_[i];
    counters["seconds_per_thread"] = seconds;
  }

 private:
  std::vector<double> sweep(const Pass& pass, const std::optional<typename Sweeper<T>::Overlap>& overlap) {
    provide_spare(pass);
    auto [totals, in_spare] =
        sweeper_.run(pass, loaded_.u.data(), spare_ ? spare_->data() : nullptr, overlap);
    if (in_spare) std::swap(loaded_.u, *spare_);
    return std::move(totals);
  }

  bool exceeds_cache() const {
    return (LoadedSystem<T, L>::array_count(interior_) + 1) * addressing_.size * Index{sizeof(T)} >
           caches().capacity(*execution_.threads);
  }

  void provide_spare(const Pass& pass) {
    if (!spare_ && sweeper_.needs_spare(pass)) touch(spare_.emplace(loaded_.u.layout()));
  }

  // Each thread first touches the blocks that it will sweep, which puts their pages on its memory node.
  void touch(Field<T, L>& field) const {
    constexpr Index kPage = 4096 / sizeof(T);
    const Tiling& tiling = addressing_.tiling;
    const std::vector<Rect> parts = deal_blocks(tiling, *execution_.threads, execution_.partition);
#pragma omp parallel for schedule(static, 1)
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const Rect area = tiling.points(parts[part]);
      for (Index y = area.y0; y < area.y1; ++y) {
        for_each_segment(field.layout(), y, area.x0, area.x1, [&](Segment s) {
          for (Index p = round_up(s.offset, kPage); p < s.offset + s.count; p += kPage) field.data()[p] = 0;
        });
      }
    }
  }

  ExecutionSettings execution_;
  std::optional<Interior> interior_;
  LayoutAddressing<L> addressing_;
  LoadedSystem<T, L> loaded_;
  std::optional<Field<T, L>> spare_;
  Sweeper<T> sweeper_;
  std::vector<double> multigrid_seconds_ = std::vector<double>(*execution_.threads);
};

}  // namespace

std::unique_ptr<Backend> make_backend(const System& system, const BackendPlan& plan) {
  const ExecutionSettings execution = choose_execution(system.topology(), interior_for(system, plan), plan);
  omp_set_num_threads(*execution.threads);
  std::unique_ptr<Backend> backend;
  with_layout(execution.layout, {system.topology().extent(), *execution.block}, [&]<Layout L>(L layout) {
    if (plan.precision == Precision::kFloat64) {
      backend = std::make_unique<CpuBackend<double, L>>(system, plan, execution, layout);
    } else {
      backend = std::make_unique<CpuBackend<float, L>>(system, plan, execution, layout);
    }
  });
  return backend;
}

double backend_bytes(const Topology& topology, const std::optional<Interior>& interior,
                     const BackendPlan& plan) {
  const ExecutionSettings execution = choose_execution(topology, interior, plan);
  const bool spare = plan.relaxation.order == Order::kSimultaneous || *execution.fuse > 1;
  const double element = element_bytes(plan.precision);
  double bytes = 0;
  with_layout(execution.layout, {topology.extent(), *execution.block}, [&]<Layout L>(L layout) {
    bytes = element * layout.size() * (LoadedSystem<float, L>::array_count(interior) + (spare ? 1 : 0));
  });
  // The rim's seven planes are assembled in double precision and then kept in the working one.
  return bytes + (interior ? 7 * (element + sizeof(double)) * rim_size(topology.extent()) : 0);
}

}  // namespace gridsolve::cpu
