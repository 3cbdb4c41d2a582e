// One stage of Gauss-Seidel, directly on the layout. Each point waits for the one before it, so a few rows go
// along together, each a point behind the row below.
#include <array>

#include "solvers/cpu/kernels.hpp"

namespace gridsolve::cpu {
namespace {

constexpr int kRowsTogether = 4;

template <class T, Form kForm, bool kChecked>
class SerialSweep {
 public:
  SerialSweep(const Job<T>& job, const Stage& stage)
      : job_(job), op_(job.op), stage_(stage), u_(job.out), omega_(job.omega) {}

  // Returns the total of the terms.
  double run(Rect area) {
    const Index width = job_.addressing.tiling.block.nx;
    for (Index y = area.y0, rows = 0; y < area.y1; y += rows) {
      const auto off_rim = [&](Index row) { return kForm == Form::kStored || !op_.topology.y.on_rim(row); };
      rows = y + kRowsTogether <= area.y1 && off_rim(y) && off_rim(y + kRowsTogether - 1) ? kRowsTogether : 1;
      for (Index column = area.x0 / width; column * width < area.x1; ++column) {
        const auto row = [&](Index r) { return BlockRow(job_.addressing, column, y + r, area); };
        if (rows > 1) {
          sweep<kRowsTogether>({row(0), row(1), row(2), row(3)});
        } else if (const BlockRow only = row(0); off_rim(y)) {
          sweep<1>({only});
        } else {
          for (Index i = 0; i < only.count; ++i) sweep_point(only, only.x0 + i);
        }
      }
    }
    return total_;
  }

 private:
  template <Form kFormula>
  GRIDSOLVE_INLINE T next(const Star<T>& u, const Coefficients<T>& c, double& total) const {
    const T value = !kChecked || stage_.updates ? stencil::relaxed<kFormula>(u, c, omega_) : u.centre;
    if (kChecked && c.inverse_diagonal != 0) {
      const T measured = job_.norm == Norm::kResidual ? stencil::residual(u, c) : value - u.centre;
      total = combine<double>(job_.norm, total, term(job_.norm, measured, job_.square_scale));
    }
    return value;
  }

  // Anywhere, but slowly.
  void sweep_point(const BlockRow& row, Index x) {
    const Axis across = op_.topology.x, up = op_.topology.y;
    const Index y = row.row;
    const auto value = [&](Index i, Index j) {
      return across.has(i) && up.has(j) ? u_[row(across.wrap(i), up.wrap(j))] : T{0};
    };
    const Star<T> u{value(x, y), value(x - 1, y), value(x + 1, y), value(x, y - 1), value(x, y + 1)};
    const Coefficients<T> c = op_.at(x, y, row);
    const bool on_rim = op_.topology.on_rim(x, y);
    // NOLINTNEXTLINE(bugprone-branch-clone): they differ in every form but the stored one
    const T result = on_rim ? next<Form::kStored>(u, c, total_) : next<kForm>(u, c, total_);
    if (stage_.updates) u_[row(x, y)] = result;
  }

  template <int kRows>
  void sweep(const std::array<BlockRow, kRows>& rows) {
    const Index last = rows[0].count - 1;
    for (const BlockRow& row : rows) sweep_point(row, row.x0);
    if (last == 0) return;
    if (last > 1) sweep_between_ends<kRows>(rows, last);
    for (const BlockRow& row : rows) sweep_point(row, row.x0 + last);
  }

  template <int kRows>
  void sweep_between_ends(const std::array<BlockRow, kRows>& rows, Index last) {
    const Operator<T> op = op_;
    T* const u = u_;
    // Past a plain edge any finite value serves, but not one that another thread writes.
    Index start[kRows + 2];
    T west[kRows];
    start[0] = op.topology.y.has(rows[0].row - 1) ? rows[0].south : rows[0].own;
    start[kRows + 1] =
        op.topology.y.has(rows[kRows - 1].row + 1) ? rows[kRows - 1].north : rows[kRows - 1].own;
    for (int r = 0; r < kRows; ++r) start[r + 1] = rows[r].own, west[r] = u[rows[r].own];
    double total = 0;
    const auto step = [&](Index front, auto ramp) __attribute__((always_inline)) {
#pragma GCC unroll 4
      for (int r = kRows - 1; r >= 0; --r) {
        const Index i = front - r, p = start[r + 1] + i;
        if (ramp() && (i < 1 || i >= last)) continue;
        Coefficients<T> c = op.interior;
        if constexpr (kForm == Form::kStored) {
          const Index below = r > 0 ? start[r] : rows[0].south;
          c = {op.east[p - 1], op.east[p], op.north[below + i],   op.north[p],
               op.leak[p],     op.rhs[p],  op.inverse_diagonal[p]};
        } else if (kForm != Form::kLaplace && op.rhs != nullptr) {
          c.rhs = op.rhs[p];
        }
        west[r] = next<kForm>(
            {u[p], west[r], u[p + 1], r > 0 ? west[r - 1] : u[start[0] + i], u[start[r + 2] + i]}, c, total);
        if (!kChecked || stage_.updates) u[p] = west[r];
      }
    };
    Index front = 1;
    for (; front < kRows; ++front) step(front, std::true_type{});
    for (; front < last; ++front) step(front, std::false_type{});
    for (; front < last + kRows - 1; ++front) step(front, std::true_type{});
    total_ = combine(job_.norm, total_, total);
  }

  const Job<T>& job_;
  const Operator<T>& op_;
  const Stage stage_;
  T* const u_;
  const T omega_;
  double total_ = 0;
};

}  // namespace

template <class T>
void run_serial(const Job<T>& job, const Stage& stage, Rect area, Worker<T>& worker) {
  with_form(job.form, [&](auto form) {
    if (stage.check == Stage::kUnchecked) return void(SerialSweep<T, form(), false>(job, stage).run(area));
    worker.tally(job.norm, stage, SerialSweep<T, form(), true>(job, stage).run(area));
  });
}

template void run_serial(const Job<float>&, const Stage&, Rect, Worker<float>&);
template void run_serial(const Job<double>&, const Stage&, Rect, Worker<double>&);

}  // namespace gridsolve::cpu
