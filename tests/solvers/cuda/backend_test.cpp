#include <gmock/gmock.h>

#include <random>

#include "layouts/all.hpp"
#include "solvers/confirm.hpp"
#include "solvers/cpu/backend.hpp"
#include "solvers/cuda/locator.hpp"
#include "solvers/errors.hpp"
#include "solvers/reference/random_system.hpp"
#include "tests/solvers/cuda/emulated.hpp"

namespace gridsolve {
namespace {

using reference::field_of;
using reference::RandomSystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class CudaBackend : public Emulated {
 protected:
  std::unique_ptr<Backend> make() const { return cuda::make_backend(system, plan); }

  void expect_machine_error(const std::string& words) const {
    EXPECT_THAT([&] { make(); }, ThrowsMessage<MachineError>(HasSubstr(words)));
  }

  RandomSystem system{{{45, true}, {38, false}}, Form::kStored, 7};
  BackendPlan plan{.execution = kOnCuda};
};

TEST_F(CudaBackend, SaysWhatTheMachineLacks) {
  machine = {.driver_version = 0};
  expect_machine_error("no NVIDIA driver");
  EXPECT_THAT(cuda::list_gpus(), testing::IsEmpty());
  machine = {.driver_version = 12040};
  expect_machine_error("driver is too old: it supports CUDA 12.4");
  machine = {.devices = 0};
  expect_machine_error("no CUDA device");
  machine = {.memory_bytes = 100'000};
  expect_machine_error("too little GPU memory: this problem needs");
}

TEST_F(CudaBackend, ReportsAFailureInTheMiddleOfASolve) {
  const auto backend = make();
  machine.launches_until_failure = 5;
  EXPECT_THAT([&] { solve(system, *backend, {.method = Method::kRedBlack}); },
              ThrowsMessage<MachineError>(HasSubstr("launching a kernel: unspecified launch failure")));
}

TEST_F(CudaBackend, RefusesTooManyThreadsEvenWithoutAGpu) {
  machine.driver_version = 0;
  plan.execution.cuda_threads = {64, 17};
  EXPECT_THAT([&] { make(); }, ThrowsMessage<InputError>(HasSubstr("1 to 1024 threads")));
}

TEST_F(CudaBackend, DescribesItsKernel) {
  plan.execution.cuda_threads = {16, 3};
  Facts machine_facts, counters;
  make()->describe(machine_facts, counters);
  EXPECT_EQ(machine_facts.at("gpu"), Fact("host emulation"));
  EXPECT_EQ(counters.at("cuda_kernel"), Fact("tile"));
  EXPECT_EQ(counters.at("cuda_kernel_threads"), Fact("16x3"));
  EXPECT_EQ(counters.at("cuda_shared_bytes"), Fact(Index{256 + 18 * 26 * 8}));
  EXPECT_EQ(counters.at("cuda_occupancy"), Fact(1.0));
}

TEST_F(CudaBackend, KeepsFieldsOnTheDeviceAndWaitsOnlyAtChecks) {
  machine.guard_device_memory = true;
  plan.execution.fuse = 4;
  const auto backend = make();
  record.waits = 0;
  for (int pass = 0; pass < 3; ++pass)
    backend->run(plan_pass(system.topology(), Order::kColoured, 0, 4, 0, {}));
  EXPECT_EQ(record.waits, 0);
  backend->run(plan_pass(system.topology(), Order::kColoured, 0, 4, 2, Norm::kMaxChange));
  EXPECT_EQ(record.waits, 1);
  EXPECT_EQ(record.bytes_downloaded, 2 * sizeof(double));
}

TEST_F(CudaBackend, ReadsBackWhatWasWritten) {
  plan.execution.layout = "morton";
  plan.execution.block = {7, 4};
  const auto backend = make();
  const Rect area{3, 5, 40, 9};
  std::vector<double> written(area.count()), column(area.height());
  std::iota(written.begin(), written.end(), 0);
  backend->write(area, written.data());
  backend->read({4, 5, 5, 9}, column.data());
  EXPECT_THAT(column, testing::ElementsAre(1, 38, 75, 112));
}

TEST_F(CudaBackend, CountsOnlyTheAreaOfAPass) {
  for (const int fuse : {1, 3}) {
    plan = {.relaxation = {Order::kSimultaneous}, .execution = {.backend = BackendKind::kCuda, .fuse = fuse}};
    Pass pass = plan_pass(system.topology(), Order::kSimultaneous, 0, fuse, fuse, Norm::kMeanChange);
    const double all = make()->run(pass).at(0);
    double parts = 0;
    for (const Rect area : {Rect{0, 0, 45, 11}, {0, 11, 18, 38}, {18, 11, 45, 38}}) {
      pass.area = area;
      parts += make()->run(pass).at(0);
    }
    EXPECT_NEAR(parts, all, 1e-12 * all);
  }
}

TEST_F(CudaBackend, SweepsGaussSeidelSlabBySlab) {
  plan.relaxation.order = Order::kLexicographic;
  const auto at_once = make(), by_slabs = make();
  Pass pass = plan_pass(system.topology(), Order::kLexicographic, 0, 5, 0, {});
  at_once->run(pass);
  for (const Rect slab : {Rect{0, 0, 45, 3}, {0, 3, 45, 34}, {0, 34, 45, 38}}) {
    pass.area = slab;
    by_slabs->run(pass);
  }
  EXPECT_EQ(field_of(*by_slabs, system), field_of(*at_once, system));
}

TEST_F(CudaBackend, StopsAtTheSweepWhereTheCpuDoes) {
  const SolverSettings settings{.method = Method::kRedBlack, .tolerance = 1e-4, .check_every = 1};
  plan.execution.fuse = 4;
  const auto gpu = make(), cpu = cpu::make_backend(system, {});
  const Outcome outcome = solve(system, *gpu, settings);
  EXPECT_EQ(outcome.status, Status::kConverged) << outcome.reason;
  EXPECT_EQ(outcome.iterations, solve(system, *cpu, settings).iterations);
  EXPECT_EQ(field_of(*gpu, system), field_of(*cpu, system));
}

TEST_F(CudaBackend, IsNotBelievedWhenItMissesAResidual) {
  // It sees none of the residual, as if a kernel had skipped its reduction.
  Outcome outcome{.status = Status::kConverged, .residual = 0};
  const auto backend = make();
  confirm_on_host(system, *backend, {}, outcome);
  EXPECT_EQ(outcome.status, Status::kNotConverged);
  EXPECT_THAT(outcome.reason, HasSubstr("the host finds"));
  EXPECT_NEAR(outcome.residual, relative_residual(*backend), 1e-12);
}

TEST_F(CudaBackend, IsBelievedAtTheRoundingFloor) {
  for (const Precision precision : {Precision::kFloat64, Precision::kFloat32}) {
    plan.precision = precision;
    const auto backend = make();
    const SolverSettings settings{.method = Method::kRedBlack, .precision = precision, .sweeps = 200};
    Outcome outcome = solve(system, *backend, settings);
    outcome.status = Status::kConverged;
    confirm_on_host(system, *backend, settings, outcome);
    EXPECT_EQ(outcome.status, Status::kConverged) << outcome.reason;
  }
}

TEST(Locator, AgreesWithEveryLayoutFarPastTwoToThe32Points) {
  std::mt19937_64 random(1);
  const std::pair<Extent, Extent> shapes[] = {{{100'003, 90'001}, {1000, 333}},
                                              {{cuda::kLongestSide, 9}, {(1 << 27) + 1, 2}},
                                              {{7, cuda::kLongestSide}, {3, 123'456'789}}};
  for (const auto& [extent, block] : shapes) {
    const Extent grid = extent;
    for (const std::string_view name : kLayoutNames) {
      with_layout(name, {grid, block}, [&](auto layout) {
        const std::vector<Index> table = cuda::block_table(layout);
        const cuda::Locator at(layout, table.empty() ? nullptr : table.data());
        for (int i = 0; i < 1000; ++i) {
          const Index x = i == 0 ? grid.nx - 1 : random() % grid.nx,
                      y = i == 0 ? grid.ny - 1 : random() % grid.ny;
          ASSERT_EQ(at(x, y), offset_of(layout, x, y)) << name << " " << x << " " << y;
        }
      });
    }
  }
}

}  // namespace
}  // namespace gridsolve
