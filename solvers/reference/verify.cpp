#include "solvers/reference/verify.hpp"

#include <fmt/core.h>

#include <array>
#include <random>

#include "layouts/all.hpp"
#include "solvers/reference/random_system.hpp"
#include "solvers/reference/reference.hpp"

namespace gridsolve::reference {
namespace {

using Difference = std::optional<std::string>;

Difference compare_fields(const std::vector<double>& u, const std::vector<double>& expected, Index nx) {
  const auto [got, wanted] = std::mismatch(u.begin(), u.end(), expected.begin());
  if (got == u.end()) return {};
  const Index p = got - u.begin();
  return fmt::format("u({}, {}) is {}, not {}", p % nx, p / nx, *got, *wanted);
}

Difference compare_totals(double total, double expected, Precision precision) {
  // The floor allows for squares that underflow once a tiny grid has converged.
  const double tolerance = precision == Precision::kFloat64 ? 1e-11 : 1e-4, floor = 1e-30;
  if (std::abs(total - expected) <= tolerance * expected + floor) return {};
  return fmt::format("the norm's total is {}, not {}", total, expected);
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  Index from(Index low, Index high) { return low + static_cast<Index>(engine_() % (high - low + 1)); }

  template <class V>
  V among(std::initializer_list<V> values) {
    return std::data(values)[from(0, std::ssize(values) - 1)];
  }

  // Mostly large, as small grids are all rim. Round sizes take aligned paths that others do not.
  Axis axis(Index largest) {
    const Index large = from(ceil_div(largest, 2), largest);
    const Index size = among({from(1, 6), from(1, largest), large, large, greater(large / 16 * 16, 1)});
    return {size, size > 1 && from(0, 2) == 0};
  }

 private:
  std::mt19937_64 engine_;
};

// Fills in what every_combination leaves to chance.
Trial drawn(Trial trial, Extent largest, Dice& dice) {
  trial.topology = {dice.axis(largest.nx), dice.axis(largest.ny)};
  trial.seed = dice.from(0, 9999);
  ExecutionSettings& execution = trial.plan.execution;
  execution.block = dice.among<Extent>({{32, 32}, {64, 8}, {256, 32}, {dice.from(1, 50), dice.from(1, 20)}});
  if (execution.backend == BackendKind::kCuda) {
    execution.cuda_threads = dice.among<Extent>({{32, 8}, {64, 4}, {dice.from(1, 40), dice.from(1, 9)}});
  } else {
    execution.threads = dice.from(1, 4);
    execution.partition = dice.among({Partition::kTiles, Partition::kStrips});
  }
  const bool any_omega = trial.form == Form::kUniform || trial.form == Form::kStored;
  if (trial.form == Form::kOverRelaxed || (any_omega && dice.from(0, 1) == 0)) {
    trial.plan.relaxation.omega = trial.plan.relaxation.order == Order::kSimultaneous ? 0.8 : 1.6;
  }
  trial.sweeps = execution.fuse.value_or(1) + dice.from(1, 2);
  trial.check_every = dice.among<Index>({0, 1, 2, trial.sweeps});
  trial.norm = dice.among({Norm::kResidual, Norm::kMaxChange, Norm::kMeanChange, Norm::kL2Change});
  return trial;
}

}  // namespace

std::vector<double> field_of(const Backend& backend, const System& system) {
  const Extent grid = system.topology().extent();
  std::vector<double> u(grid.count());
  backend.read(whole(grid), u.data());
  return u;
}

std::string method_of(const Trial& trial) {
  constexpr std::array kOrders{"jacobi", "gauss-seidel", "red-black"};
  const Relaxation relaxation = trial.plan.relaxation;
  if (trial.plan.multigrid) return "multigrid";
  if (relaxation.order == Order::kColoured && relaxation.omega > 1) return "sor";
  return kOrders.at(static_cast<int>(relaxation.order));
}

std::string describe(const Trial& trial) {
  constexpr std::array kForms{"Laplace", "Poisson", "over-relaxed", "uniform", "stored"};
  constexpr std::array kNorms{"residual", "max-change", "mean-change", "l2-change"};
  const auto shape = [](const std::optional<Extent>& extent) {
    return extent ? fmt::format("{}x{}", extent->nx, extent->ny) : "auto";
  };
  const auto count = [](const std::optional<int>& n) { return n ? std::to_string(*n) : "auto"; };
  const ExecutionSettings& execution = trial.plan.execution;
  const std::string workers =
      execution.backend == BackendKind::kCuda
          ? "cuda threads " + shape(execution.cuda_threads)
          : fmt::format("simd {}, {} threads in {}", execution.simd.value_or("auto"),
                        count(execution.threads),
                        execution.partition == Partition::kTiles ? "tiles" : "strips");
  std::string setting = fmt::format(
      "{}, {}, {} form (seed {}), {}{}{}, {} {}, {}", method_of(trial),
      trial.plan.precision == Precision::kFloat64 ? "float64" : "float32",
      kForms.at(static_cast<int>(trial.form)), trial.seed, shape(trial.topology.extent()),
      trial.topology.x.periodic ? " periodic in x" : "", trial.topology.y.periodic ? " periodic in y" : "",
      execution.layout, shape(execution.block), workers);
  if (trial.plan.multigrid) return setting;
  return fmt::format("{}, omega {}, fuse {}, {} sweeps, {} every {}", setting, trial.plan.relaxation.omega,
                     count(execution.fuse), trial.sweeps, kNorms.at(static_cast<int>(trial.norm)),
                     trial.check_every);
}

std::optional<std::string> mismatch(const BackendFactory& make, const Trial& trial) {
  const RandomSystem system(trial.topology, trial.form, trial.seed);
  const Relaxed expected = relax(system, trial.plan, trial.sweeps);
  const std::unique_ptr<Backend> backend = make(system, trial.plan);
  const Extent grid = trial.topology.extent();
  const auto compare_norm = [&](double total, Norm norm, Index sweep) {
    return compare_totals(total, expected.norms.at(sweep - 1).total(norm, backend->magnitudes().square_scale),
                          trial.plan.precision);
  };

  std::vector<double> totals;
  const Index depth = backend->execution().fuse.value_or(1);
  for (Index done = 0; done < trial.sweeps; done += depth) {
    const Pass pass = plan_pass(trial.topology, trial.plan.relaxation.order, done,
                                lesser(depth, trial.sweeps - done), trial.check_every, trial.norm);
    if (pass.undoable) {
      const std::vector<double> before = field_of(*backend, system);
      backend->run(pass);
      backend->undo();
      if (auto wrong = compare_fields(field_of(*backend, system), before, grid.nx))
        return "undone, " + *wrong;
    }
    for (const double total : backend->run(pass)) totals.push_back(total);
  }
  const double residual = backend->run(residual_pass()).at(0);

  if (auto wrong = compare_fields(field_of(*backend, system), expected.u, grid.nx)) return wrong;
  const Index checks = trial.check_every == 0 ? 0 : trial.sweeps / trial.check_every;
  if (std::ssize(totals) != checks) return fmt::format("{} checks came back, not {}", totals.size(), checks);
  for (Index i = 0; i < checks; ++i) {
    const Index sweep = (i + 1) * trial.check_every;
    if (auto wrong = compare_norm(totals[i], trial.norm, sweep)) {
      return fmt::format("after sweep {}, {}", sweep, *wrong);
    }
  }
  if (auto wrong = compare_norm(residual, Norm::kResidual, trial.sweeps)) return "in the residual, " + *wrong;
  return {};
}

std::vector<Trial> every_combination(const ExecutionSettings& base, Extent largest, std::uint64_t seed) {
  Dice dice(seed);
  std::vector<Trial> trials;
  for (const std::string_view layout : kLayoutNames) {
    for (const Order order : {Order::kSimultaneous, Order::kLexicographic, Order::kColoured}) {
      for (const Precision precision : {Precision::kFloat64, Precision::kFloat32}) {
        for (const Form form :
             {Form::kLaplace, Form::kPoisson, Form::kOverRelaxed, Form::kUniform, Form::kStored}) {
          for (const Index depth : {Index{1}, dice.from(2, 4), dice.from(5, 12)}) {
            Trial trial{{}, form, 0, {precision, {order}, false, base}};
            trial.plan.execution.layout = layout;
            trial.plan.execution.fuse = depth;
            trials.push_back(drawn(trial, largest, dice));
          }
        }
      }
    }
  }
  return trials;
}

}  // namespace gridsolve::reference
