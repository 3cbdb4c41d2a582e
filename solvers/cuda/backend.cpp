#include "solvers/cuda/backend.hpp"

#include <omp.h>

#include "solvers/cuda/choices.hpp"
#include "solvers/cuda/device_system.hpp"
#include "solvers/cuda/multigrid.hpp"
#include "solvers/cuda/sweeper.hpp"

namespace gridsolve::cuda {
namespace {

template <class T>
class CudaBackend final : public Backend {
 public:
  // The plan has its automatic choices filled in.
  CudaBackend(const System& system, const BackendPlan& plan)
      : gpu_(Gpu::open()),
        multigrid_(plan.multigrid),
        execution_(plan.execution),
        system_(gpu_, system, plan, plan.multigrid || plan.relaxation.order == Order::kLexicographic ? 0 : 1),
        sweeper_(gpu_, system_.equations, plan.relaxation.order, execution_) {
    execution_.fuse = sweeper_.fuse();
    if (!multigrid_) sweeper_.prepare(system_.u);
  }

  std::vector<double> run(const Pass& pass) override { return sweeper_.run(pass, system_.u); }
  void undo() override { sweeper_.undo(system_.u); }

  void provide(multigrid::Executors& executors) override {
    provide_executors(executors, system_.equations, system_.u);
  }

  void read(Rect area, double* values) const override { system_.read(area, values); }
  void write(Rect area, const double* values) override { system_.write(area, values); }

  double clock() override { return clock_.read(); }
  Magnitudes magnitudes() const override { return system_.magnitudes; }
  ExecutionSettings execution() const override { return execution_; }

  void describe(Facts& machine, Facts& counters) const override {
    machine.insert(gpu_.facts.begin(), gpu_.facts.end());
    counters.merge(multigrid_ ? smoother_facts(gpu_) : sweeper_.facts());
  }

 private:
  Gpu gpu_;
  bool multigrid_;
  ExecutionSettings execution_;
  DeviceSystem<T> system_;
  Sweeper<T> sweeper_;
  DeviceClock clock_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const System& system, const BackendPlan& plan) {
  BackendPlan chosen = plan;
  chosen.execution = choose_execution(system.topology(), interior_for(system, plan), plan);
  // Host threads assemble the system and check the result.
  chosen.execution.threads = plan.execution.threads.value_or(omp_get_max_threads());
  omp_set_num_threads(*chosen.execution.threads);
  if (plan.precision == Precision::kFloat64) return std::make_unique<CudaBackend<double>>(system, chosen);
  return std::make_unique<CudaBackend<float>>(system, chosen);
}

}  // namespace gridsolve::cuda
