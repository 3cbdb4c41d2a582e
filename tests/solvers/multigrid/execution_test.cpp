#include <gtest/gtest.h>

#include "layouts/all.hpp"
#include "solvers/cpu/targets.hpp"
#include "tests/solvers/multigrid/solved.hpp"

namespace gridsolve {
namespace {

// The first two are tall enough for five bands on the finest level, and for several on the next. On the
// third, the threads take each task together.
TEST(MultigridExecution, GivesTheSameBitsOnAnyNumberOfThreads) {
  for (const std::string name : {"segments", "torus", "tall_cells", "checkerboard", "torus_with_jumps"}) {
    for (const Extent size : {Extent{201, 403}, {256, 400}, {2401, 43}}) {
      const Solved one(problem_named(name, size));
      for (const int threads : {2, 5}) {
        const Solved many(problem_named(name, size), {}, {.threads = threads});
        EXPECT_EQ(many.field(), one.field()) << name << ' ' << threads;
        EXPECT_EQ(many.outcome.residual, one.outcome.residual) << name << ' ' << threads;
      }
    }
  }
}

// One iteration is far from converged, so a point that a kernel got wrong has not yet been put right.
TEST(MultigridExecution, RunsTheSameCycleOnEveryLayoutAndInstructionSet) {
  for (const std::string name : {"mixed", "torus", "flat_cells", "holes", "island"}) {
    for (const Precision precision : {Precision::kFloat64, Precision::kFloat32}) {
      const Problem problem = problem_named(name, {283, 121});
      const SolverSettings once{.precision = precision, .sweeps = 1};
      const Solved plain(problem, once, {.threads = 1, .layout = "row-major", .simd = "scalar"});
      for (const std::string& simd : cpu::simd_targets()) {
        Extent block{1, 3};
        for (const std::string_view layout : kLayoutNames) {
          block = {block.nx * 5 + 2, block.ny + 4};
          const Solved fast(problem, once,
                            {.threads = 1, .layout = std::string(layout), .block = block, .simd = simd});
          const std::vector<double> u = plain.field();
          EXPECT_LE(max_difference(plain.system, fast.field(), u), 2e-5 * std::ranges::max(u))
              << name << ' ' << simd << ' ' << layout;
        }
      }
    }
  }
}

TEST(MultigridExecution, AgreesWithItselfOnStoredCoefficients) {
  const Solved stored(problem_named("mixed", {100, 77}), {}, {.threads = 1, .stored_coefficients = true});
  EXPECT_EQ(stored.outcome.status, Status::kConverged);
  EXPECT_LE(stored.errors().field, 1e-6);
}

}  // namespace
}  // namespace gridsolve
