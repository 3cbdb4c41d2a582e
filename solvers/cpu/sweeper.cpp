#include "solvers/cpu/sweeper.hpp"

#include <omp.h>

#include "solvers/cpu/choices.hpp"
#include "solvers/cpu/flush_subnormals.hpp"
#include "solvers/cpu/partition.hpp"

namespace gridsolve::cpu {
namespace {

bool only_measures(const Pass& pass) { return pass.stages.size() == 1 && !pass.stages.front().updates; }

// The job has one stage.
template <class T>
void run_in_chunks(const Job<T>& job, Slab& slab, Index chunk, Worker<T>& worker) {
  const Extent grid = job.op.topology.extent();
  for (Index x = 0; x < grid.nx; x += chunk) {
    const Rect area = intersect({x, slab.y0, x + chunk, slab.y0 + slab.height}, whole(grid));
    slab.wait_for_the_one_below(area.x1);
    run_serial(job, job.stages.front(), area, worker);
    slab.publish(area.x1);
  }
}

void append(Pass& pass, const Pass& next) {
  for (Stage stage : next.stages) {
    if (stage.check != Stage::kUnchecked) stage.check += pass.checks;
    pass.stages.push_back(stage);
  }
  pass.norm = next.norm;
  pass.checks += next.checks;
  pass.undoable = pass.undoable || next.undoable;
}

}  // namespace

template <class T>
Sweeper<T>::Sweeper(Job<T> job, Order order, const ExecutionSettings& execution)
    : job_(job),
      order_(order),
      fused_(*execution.fuse > 1),
      passes_in_flight_(
          order == Order::kLexicographic
              ? cpu::passes_in_flight(job.op.topology, *execution.fuse, job.op.stored(), *execution.threads)
              : 1),
      parts_(deal_blocks(job.addressing.tiling, *execution.threads, execution.partition)),
      workers_(parts_.size()) {}

template <class T>
bool Sweeper<T>::needs_spare(const Pass& pass) const {
  if (only_measures(pass)) return false;
  if (order_ == Order::kLexicographic) return pass.undoable;
  return fused_ || order_ == Order::kSimultaneous;
}

template <class T>
typename Sweeper<T>::Result Sweeper<T>::run(const Pass& pass, T* u, T* spare,
                                            const std::optional<Overlap>& overlap) {
  if (passes_in_flight_ == 1 || pass.area)
    return run_now(pass, std::array{std::ssize(pass.stages)}, u, spare, overlap);
  append(waiting_, pass);
  waiting_depths_.push_back(std::ssize(pass.stages));
  if (pass.deferred) return {};
  return run_now(std::exchange(waiting_, {}), std::exchange(waiting_depths_, {}), u, spare, overlap);
}

template <class T>
typename Sweeper<T>::Result Sweeper<T>::run_now(const Pass& pass, std::span<const Index> depths, T* u,
                                                T* spare, const std::optional<Overlap>& overlap) {
  job_.norm = pass.norm;
  for (Worker<T>& worker : workers_) worker.totals.assign(pass.checks, 0);
  const std::span stages(pass.stages);
  Result result{std::vector<double>(pass.checks), needs_spare(pass)};
  if (overlap || (pass.area && order_ != Order::kLexicographic)) {
    run_on_area(pass, u, spare, overlap);
  } else if (only_measures(pass)) {
    run_directly(stages, u, u, pass.area);
  } else if (order_ == Order::kLexicographic) {
    const Index size = job_.addressing.size;
    if (result.in_spare)
      on_team([&](Index i, Index team, Worker<T>&) {
        std::copy(u + size * i / team, u + size * (i + 1) / team, spare + size * i / team);
      });
    run_in_slabs(stages, depths, result.in_spare ? spare : u, pass.area.value_or(everywhere()));
  } else if (fused_) {
    run_in_bands(stages, u, spare, everywhere());
  } else if (order_ == Order::kSimultaneous) {
    run_unfused_jacobi(stages, u, spare);
  } else {
    for (const Stage& stage : stages) run_directly({&stage, 1}, u, u);
  }
  for (const Worker<T>& worker : workers_) {
    for (int i = 0; i < pass.checks; ++i)
      result.totals[i] = combine(pass.norm, result.totals[i], worker.totals[i]);
  }
  return result;
}

template <class T>
std::vector<double> Sweeper<T>::thread_seconds() const {
  std::vector<double> seconds(workers_.size());
  std::ranges::transform(workers_, seconds.begin(), &Worker<T>::seconds);
  return seconds;
}

// Calls work(thread, threads, worker) on each thread. OpenMP may grant fewer than were asked for.
template <class T>
template <class Work>
void Sweeper<T>::on_team(Work work, bool shared) {
#pragma omp parallel num_threads(workers_.size()) if (shared)
  {
    [[maybe_unused]] const FlushSubnormals flush;
    Worker<T>& worker = workers_[omp_get_thread_num()];
    const double start = omp_get_wtime();
    work(omp_get_thread_num(), omp_get_num_threads(), worker);
    worker.seconds += omp_get_wtime() - start;
  }
}

template <class T>
void Sweeper<T>::run_directly(std::span<const Stage> stages, const T* in, T* out, std::optional<Rect> clip) {
  job_.stages = stages, job_.in = in, job_.out = out, job_.clip = clip;
  const Rect area = clip.value_or(everywhere());
  const auto [width, height] = job_.addressing.tiling.block;
  const Rect blocks{area.x0 / width, area.y0 / height, ceil_div(area.x1, width), ceil_div(area.y1, height)};
  on_team([&](Index thread, Index team, Worker<T>& worker) {
    for (Index i = thread; i < std::ssize(parts_); i += team)
      run_direct(job_, intersect(parts_[i], blocks), worker);
  });
}

// The residual of one iterate is measured inside the sweep that makes the next.
template <class T>
void Sweeper<T>::run_unfused_jacobi(std::span<const Stage> stages, T* u, T* spare) {
  const Stage& sweep = stages.front();
  if (!ahead_ || sweep.check != Stage::kUnchecked) run_directly({&sweep, 1}, u, spare);
  ahead_ = stages.size() > 1;
  if (ahead_) {
    const Stage measuring_sweep{true, Stage::kEveryColour, stages.back().check};
    run_directly({&measuring_sweep, 1}, spare, u);
  }
}

template <class T>
void Sweeper<T>::run_in_bands(std::span<const Stage> stages, const T* in, T* out, Rect area) {
  job_.stages = stages, job_.in = in, job_.out = out;
  on_team([&](Index thread, Index team, Worker<T>& worker) {
    for (Index i = thread; i < std::ssize(parts_); i += team) {
      const Rect part = intersect(job_.addressing.tiling.points(parts_[i]), area);
      if (!part.empty()) run_band(job_, part, worker);
    }
  });
}

template <class T>
void Sweeper<T>::run_in_slabs(std::span<const Stage> all, std::span<const Index> depths, T* u, Rect rows) {
  const Topology topology = job_.op.topology;
  // With periodic y the residual of the first row needs the last, so it waits for the whole sweep.
  const std::span stages = topology.y.periodic ? all.first(1) : all;
  const Index count = std::ssize(stages);
  job_.in = job_.out = u;
  const SlabShape shape = slab_shape(topology, lesser(std::ranges::max(depths), count), job_.op.stored(),
                                     static_cast<int>(workers_.size()));
  const Index end = rows.y1 < topology.y.size ? rows.y1 : rows.y1 + count - 1;
  const std::vector<Index> trips =
      shape.one_trip ? std::vector(depths.begin(), depths.end()) : std::vector<Index>(count, 1);
  std::vector<Slab> slabs(ceil_div(end - rows.y0, shape.height));
  for (Index i = 0; i < std::ssize(slabs); ++i) {
    slabs[i].y0 = rows.y0 + i * shape.height;
    slabs[i].height = lesser(shape.height, end - slabs[i].y0);
    if (i > 0) slabs[i].below = &slabs[i - 1];
  }
  const auto sweep = [&](Index thread, Index team, Worker<T>& worker) {
    Job<T> trip = job_;
    for (Index i = thread; i < std::ssize(slabs); i += team) {
      Slab& slab = slabs[i];
      Index done = 0;
      for (const Index depth : trips) {
        trip.stages = stages.subspan(std::exchange(done, done + depth), depth);
        if (slab.y0 + slab.height > 0 && slab.y0 - depth + 1 < topology.y.size)
          (shape.one_trip ? run_wavefront<T> : run_in_chunks<T>)(trip, slab, shape.chunk, worker);
        slab.finish_trip(depth);
      }
    }
  };
  on_team(sweep, slabs.size() > 1);
  if (stages.size() < all.size()) run_directly(all.subspan(count), u, u);
}

// One rank's share of a pass: first what needs no halo, and the frame around that once the halo is there.
template <class T>
void Sweeper<T>::run_on_area(const Pass& pass, T* u, T* spare, const std::optional<Overlap>& overlap) {
  const Rect area = *pass.area;
  const std::span stages(pass.stages);
  const auto inside_out = [&](auto work) {
    if (!overlap) return work(area);
    work(overlap->inner);
    overlap->arrive();
    for (const Rect& side : frame_around(overlap->inner, area)) work(side);
  };
  forget();
  if (fused_ && !only_measures(pass))
    return inside_out([&](Rect part) { run_in_bands(stages, u, spare, part); });
  T* const out = needs_spare(pass) ? spare : u;
  inside_out([&](Rect part) { run_directly(stages.first(1), u, out, part); });
  for (std::size_t i = 1; i < stages.size(); ++i) {
    // The halo keeps up, uncounted, for as long as a stage is still to read it.
    const Stage uncounted{stages[i - 1].updates, stages[i - 1].colour};
    for (const Rect& side : frame_around(area, everywhere())) run_directly({&uncounted, 1}, u, out, side);
    run_directly(stages.subspan(i, 1), out, out, area);
  }
}

template class Sweeper<float>;
template class Sweeper<double>;

}  // namespace gridsolve::cpu
