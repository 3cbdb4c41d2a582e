// gpu_benchmark [SIDE [SWEEPS]]: one table of the GPU's rates on a plate of SIDE x SIDE nodes.
// Every row of a group must leave the bits that its first row left. Times are the GPU's, without loading.
#include <fmt/core.h>

#include <bit>
#include <cstdio>
#include <numeric>

#include "scripts/bundle/plain.hpp"
#include "solvers/cuda/backend.hpp"
#include "solvers/discrete/discretisation.hpp"
#include "solvers/reference/verify.hpp"
#include "solvers/solve.hpp"

namespace gridsolve {
namespace {

// Rough values in [1, 2), so that every point changes in every sweep.
InputField rough(Index seed) {
  return {0, [seed](const Places& places, double* out) {
            for (Index y = places.area.y0; y < places.area.y1; ++y) {
              for (Index x = places.area.x0; x < places.area.x1; ++x)
                *out++ = 1 + (seed * x * x + 31 * y * (x + y)) % 1021 / 1021.0;
            }
          }};
}

Problem plate(Index side, bool with_source) {
  Problem problem;
  problem.grid = {.size = {side, side}, .centering = Centering::kNode};
  for (const Side edge : {kLeft, kRight, kBottom, kTop}) {
    problem.edges[edge] = {{.condition = {.value = InputField{edge == kTop ? 1.0 : 0.0}}}};
  }
  problem.initial = rough(3);
  if (with_source) problem.source = rough(5);
  return problem;
}

// A sum over the points, so that it can be taken in pieces.
std::uint64_t fingerprint(Extent grid, const FieldReader& read) {
  const std::vector<Rect> chunks = chunks_of(whole(grid));
  std::vector<std::uint64_t> sums(chunks.size());
  parallel_for(std::ssize(chunks), [&](Index i) {
    std::vector<double> values(chunks[i].count());
    read(chunks[i], values.data());
    for (const double value : values)
      sums[i] = std::rotl(sums[i], 5) * 0x9e3779b97f4a7c15 + std::bit_cast<std::uint64_t>(value);
  });
  return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
}

class Benchmark {
 public:
  Benchmark(Index side, Index sweeps) : side_(side), sweeps_(sweeps) {
    cuda::choose_device(0);
    const Facts gpu = cuda::list_gpus().front();
    if (gpu.contains("unmeasured")) throw std::runtime_error(std::get<std::string>(gpu.at("unmeasured")));
    copy_rate_ = std::get<double>(gpu.at("memory_gb_per_s"));
    fmt::print("{}: copies {:.0f} GB/s, read and written. {}x{} nodes, {} sweeps.\n\n",
               std::get<std::string>(gpu.at("name")), copy_rate_, side, side, sweeps);
    fmt::print(kRow, "case", "kernel", "layout", "threads", "fuse", "ms", "GLUP/s", "of copy", "regs",
               "shared", "occup.", "answer");
  }

  // Returns whether every answer was right.
  bool run() {
    const Discretisation laplace(plate(side_, false)), poisson(plate(side_, true));
    begin("jacobi", laplace, {.method = Method::kJacobi}, 16);
    plain();
    for (const Extent threads : {Extent{32, 4}, {32, 8}, {64, 4}, {128, 2}, {256, 1}, {32, 32}}) {
      relax({.fuse = 1, .cuda_threads = threads});
    }
    for (const int fuse : {2, 4, 6, 8, 12, 16, 24}) relax({.fuse = fuse});
    for (const char* layout : {"row-major", "morton"}) {
      relax({.layout = layout, .fuse = 1});
      relax({.layout = layout});
    }

    begin("jacobi, float32", laplace, {.method = Method::kJacobi, .precision = Precision::kFloat32}, 8);
    depths({1, 12, 24});
    begin("jacobi, source", poisson, {.method = Method::kJacobi}, 24);
    depths({1, 4, 8, 12});
    begin("jacobi, stored", poisson, {.method = Method::kJacobi}, 56);
    for (const int fuse : {1, 4, 6}) relax({.fuse = fuse, .stored_coefficients = true});
    begin("red-black, source", poisson, {.method = Method::kRedBlack}, 48);
    depths({1, 2, 4, 6});
    begin("gauss-seidel, source", poisson, {.method = Method::kGaussSeidel}, 24);
    depths({8, 32});
    multigrid();
    return right_;
  }

 private:
  static constexpr const char* kRow = "{:<22}{:<11}{:<11}{:>8}{:>6}{:>10}{:>9}{:>9}{:>6}{:>8}{:>8}  {}\n";

  // `bytes` is what an unfused update has to move.
  void begin(const char* name, const System& system, SolverSettings settings, double bytes) {
    name_ = name;
    system_ = &system;
    settings_ = settings;
    settings_.sweeps = sweeps_;
    bytes_ = bytes;
    first_answer_.reset();
  }

  std::unique_ptr<Backend> backend_for(ExecutionSettings execution) const {
    execution.backend = BackendKind::kCuda;
    return make_backend(*system_, plan_backend(*system_, settings_, execution));
  }

  std::string judge(const FieldReader& read) {
    const std::uint64_t answer = fingerprint(system_->topology().extent(), read);
    if (!first_answer_) return first_answer_ = answer, "first";
    right_ = right_ && answer == *first_answer_;
    return answer == *first_answer_ ? "same" : "DIFFERS";
  }

  void print(const Facts& kernel, const std::string& layout, int fuse, double seconds, double updates,
             const std::string& answer) const {
    const auto number = [&](const char* key) {
      return kernel.contains(key) ? fmt::format("{:.6g}", *number_in(kernel, key)) : "";
    };
    const double glups = updates / seconds / 1e9;
    fmt::print(kRow, name_, std::get<std::string>(kernel.at("cuda_kernel")).substr(0, 9), layout,
               std::get<std::string>(kernel.at("cuda_kernel_threads")), fuse,
               fmt::format("{:.2f}", 1e3 * seconds), fmt::format("{:.1f}", glups),
               bytes_ > 0 ? fmt::format("{:.0f}%", 100 * glups * bytes_ / copy_rate_) : "",
               number("cuda_registers"), number("cuda_shared_bytes"), number("cuda_occupancy").substr(0, 4),
               answer);
    std::fflush(stdout);
  }

  void print(const Backend& backend, const Outcome& outcome, const std::string& answer) const {
    Facts machine, kernel;
    backend.describe(machine, kernel);
    print(kernel, backend.execution().layout, outcome.fuse, outcome.seconds_solve, outcome.updates, answer);
  }

  // Each row sweeps twice, and times the second turn.
  void plain() {
    const Extent grid = system_->topology().extent();
    std::vector<double> u = reference::field_of(*backend_for({}), *system_);
    plain_jacobi(u, grid, sweeps_);
    const double seconds = plain_jacobi(u, grid, sweeps_);
    const std::string answer = judge([&](Rect area, double* values) {
      for (Index y = area.y0; y < area.y1; ++y)
        values = std::copy_n(&u[y * grid.nx + area.x0], area.width(), values);
    });
    print({{"cuda_kernel", "plain"}, {"cuda_kernel_threads", "32x8"}}, "row-major", 1, seconds,
          sweeps_ * system_->free_points(), answer);
  }

  void relax(const ExecutionSettings& execution) {
    const auto backend = backend_for(execution);
    solve(*system_, *backend, settings_);
    const Outcome outcome = solve(*system_, *backend, settings_);
    print(*backend, outcome, judge([&](Rect area, double* values) { backend->read(area, values); }));
  }

  void depths(std::initializer_list<int> fuses) {
    for (const int fuse : fuses) relax({.fuse = fuse});
  }

  // From zero, to the default accuracy. The first solve loads the kernels.
  void multigrid() {
    Problem problem = plate(side_ / 2 - 1, true);
    problem.initial = {};
    const Discretisation system(problem);
    name_ = fmt::format("multigrid, {}^2", side_ / 2 - 1);
    system_ = &system;
    settings_ = {};
    bytes_ = 0;
    solve(system, *backend_for({}), settings_);
    const auto backend = backend_for({});
    const Outcome outcome = solve(system, *backend, settings_);
    right_ = right_ && outcome.status == Status::kConverged;
    print(*backend, outcome,
          outcome.status != Status::kConverged
              ? "FAILED: " + outcome.reason
              : fmt::format("converged in {}, after {:.0f} ms of set-up", outcome.iterations,
                            1e3 * outcome.seconds_setup));
  }

  Index side_, sweeps_;
  double copy_rate_, bytes_ = 0;
  bool right_ = true;
  std::string name_;
  const System* system_ = nullptr;
  SolverSettings settings_;
  std::optional<std::uint64_t> first_answer_;
};

}  // namespace
}  // namespace gridsolve

int main(int count, char** arguments) {
  try {
    const long side = count > 1 ? std::atol(arguments[1]) : 16384,
               sweeps = count > 2 ? std::atol(arguments[2]) : 96;
    if (count > 3 || side < 16 || sweeps < 1) {
      fmt::print(stderr, "usage: gpu_benchmark [SIDE [SWEEPS]], with a side of at least 16\n");
      return 2;
    }
    return gridsolve::Benchmark(side, sweeps).run() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpu_benchmark: %s\n", error.what());
    return 1;
  }
}
