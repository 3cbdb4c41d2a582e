#include "solvers/cuda/sweeper.hpp"

#include <algorithm>

#include "solvers/cuda/choices.hpp"

namespace gridsolve::cuda {

template <class T>
Sweeper<T>::Sweeper(const Gpu& gpu, const Equations<T>& equations, Order order,
                    const ExecutionSettings& execution)
    : grid_(equations.op.topology.extent()),
      stages_per_sweep_(stages_per_sweep(equations.op.topology, order)),
      fuse_(execution.fuse.value()),
      tile_(make_tile_kernel(gpu, equations, execution.cuda_threads.value())) {
  if (order == Order::kLexicographic) {
    many_stages_ = make_wavefront_kernel(gpu, equations);
  } else if (fuse_ > 1) {
    many_stages_ = make_stream_kernel(gpu, equations);
    fuse_ = std::clamp(many_stages_->most_stages() / stages_per_sweep_, 1, fuse_);
  }
}

template <class T>
StageKernel<T>& Sweeper<T>::kernel_for(Index stages, bool updates) const {
  return many_stages_ && updates && (stages > 1 || many_stages_->in_place()) ? *many_stages_ : *tile_;
}

template <class T>
void Sweeper<T>::prepare(const DeviceArray<T>& u) {
  StageKernel<T>& kernel = kernel_for(fuse_ * stages_per_sweep_);
  kernel.slots(std::min(fuse_ * stages_per_sweep_, kernel.most_stages()));
  if (!kernel.in_place()) spare_.at_least(u.size());
}

template <class T>
std::vector<double> Sweeper<T>::run(const Pass& pass, DeviceArray<T>& u) {
  const Index count = std::ssize(pass.stages);
  const auto updates = [](std::span<const Stage> stages) {
    return std::ranges::any_of(stages, &Stage::updates);
  };
  StageKernel<T>& kernel = kernel_for(count, updates(pass.stages));
  // A pass that is too long for one run is shared evenly among several.
  const Index runs = ceil_div(count, kernel.most_stages());
  const auto stages_of = [&](Index run) {
    return std::span(pass.stages.begin() + count * run / runs,
                     pass.stages.begin() + count * (run + 1) / runs);
  };

  Checks checks{pass.norm, pass.area.value_or(whole(grid_)), nullptr, 0};
  if (pass.checks > 0) {
    checks.slots = std::max(kernel.slots(count / runs), kernel.slots(ceil_div(count, runs)));
    checks.partials = partials_.at_least(pass.checks * checks.slots);
    zero_on_device(checks.partials, pass.checks * checks.slots);
  }
  // One run out of place leaves its input behind. Anything else needs a copy to go back to.
  before_pass_ = runs == 1 && !kernel.in_place() ? &spare_ : &kept_;
  if (pass.undoable && before_pass_ == &kept_) copy_on_device(kept_.at_least(u.size()), u.data(), u.size());

  for (Index run = 0; run < runs; ++run) {
    const bool moves = !kernel.in_place() && (updates(stages_of(run)) || &kernel != tile_.get());
    kernel.run(stages_of(run), checks, u.data(), moves ? spare_.at_least(u.size()) : u.data());
    if (moves) std::swap(u, spare_);
  }

  std::vector<double> totals(pass.checks);
  if (pass.checks > 0) {
    fold_checks(checks, pass.checks, totals_.at_least(pass.checks));
    download(totals.data(), totals_.data(), pass.checks);
  }
  return totals;
}

template class Sweeper<float>;
template class Sweeper<double>;

}  // namespace gridsolve::cuda
