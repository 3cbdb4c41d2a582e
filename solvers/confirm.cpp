#include "solvers/confirm.hpp"

#include <fmt/core.h>

#include <limits>

#include "solvers/padded.hpp"

namespace gridsolve {
namespace {

// Over the free points: of the residual, and of the gross flow, to which its rounding is proportional.
struct Squares {
  double residual = 0, flow = 0;
};

Squares squares_over(Rect area, const System& system, const Backend& backend) {
  const Padded<> field(system.topology(), area, 0,
                       [&](Rect piece, double* values) { backend.read(piece, values); });
  const Index n = area.count(), pitch = grown(area).width();
  std::vector<double> planes(7 * n);
  const auto plane = [&](Index i) { return &planes[i * n]; };
  system.assemble(area, {{plane(0), plane(1), plane(2), plane(3), plane(4), plane(5), plane(6)}});

  const double scale = backend.magnitudes().square_scale;
  Squares squares;
  for (Index y = area.y0; y < area.y1; ++y) {
    for (Index x = area.x0; x < area.x1; ++x) {
      const double *u = field.from(x, y), *at = &planes[area.offset(x, y)];
      const Coefficients<double> c{at[0], at[n], at[2 * n], at[3 * n], at[4 * n], at[5 * n], at[6 * n]};
      if (c.inverse_diagonal == 0) continue;
      double net = 0, gross = 0;
      for (const double flow : {c.west * (u[-1] - *u), c.east * (u[1] - *u), c.south * (u[-pitch] - *u),
                                c.north * (u[pitch] - *u), c.rhs, -c.leak * *u}) {
        net += flow;
        gross += std::abs(flow);
      }
      squares.residual += term(Norm::kResidual, net, scale);
      squares.flow += term(Norm::kResidual, gross, scale);
    }
  }
  return squares;
}

// What a back end working in T may miss of a residual, in the units of the squares' root.
template <class T>
double rounding(Squares squares, Index points) {
  using Limits = std::numeric_limits<T>;
  return 4 * Limits::epsilon() * std::sqrt(squares.flow) + std::sqrt(points * double{Limits::min()});
}

}  // namespace

void confirm_on_host(const System& system, const Backend& backend, const SolverSettings& settings,
                     Outcome& outcome) {
  if (outcome.status != Status::kConverged) return;
  const Extent grid = system.topology().extent();
  const std::vector<Rect> chunks = chunks_of(whole(grid));
  std::vector<Squares> parts(chunks.size());
  parallel_for(std::ssize(chunks), [&](Index i) { parts[i] = squares_over(chunks[i], system, backend); });
  Squares squares;
  for (const Squares part : parts) squares = {squares.residual + part.residual, squares.flow + part.flow};

  const Magnitudes magnitudes = backend.magnitudes();
  const double slack = settings.precision == Precision::kFloat64 ? rounding<double>(squares, grid.count())
                                                                 : rounding<float>(squares, grid.count());
  const double found = magnitudes.relative_residual(squares.residual);
  const double claimed = settings.stop == Norm::kResidual
                             ? std::min(outcome.residual, settings.tolerance.value_or(outcome.residual))
                             : outcome.residual;
  if (found <= 1.01 * claimed + magnitudes.relative_residual(slack * slack)) return;
  outcome.status = Status::kNotConverged;
  outcome.reason = fmt::format(
      "the GPU reported a residual of {:.3g}, but the host finds {:.3g}; run `gridsolve verify --backend "
      "cuda`",
      claimed, found);
  outcome.residual = found;
  outcome.accuracy.reset();
}

}  // namespace gridsolve
