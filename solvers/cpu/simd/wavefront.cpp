// Gauss-Seidel in the serial loop's order. The points of an anti-diagonal do not depend on one another, so a
// slab is sheared to make them contiguous. Each stage runs one row lower and two diagonals behind the one
// before.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/cpu/simd/wavefront.cpp"
#include <hwy/foreach_target.h>

#include <bit>
#include <thread>

#include "solvers/cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {
namespace {

// Diagonals that are copied in and out together.
constexpr Index kChunk = 96;
// Diagonals that go through all stages together, while they are in L1.
constexpr Index kGroup = 8;

// One trip along a slab. Place q of diagonal d holds the point (d - q, base + q).
template <class T>
class Trip {
 public:
  // The first stage takes rows [y0, y0 + height).
  Trip(const Job<T>& job, std::span<const Stage> stages, Index y0, Index height, Worker<T>& worker)
      : job_(job),
        topology_(job.op.topology),
        fields_(job),
        stages_(stages),
        worker_(worker),
        depth_(std::ssize(stages)),
        height_(height),
        base_(y0 - depth_),
        places_(round_up(height + depth_ + 1, kLanes<T>)),
        stride_(((places_ / kLanes<T> + 1) | 1) * kLanes<T>),
        ring_(std::bit_ceil<std::uint64_t>(kChunk + 2 * depth_ + 2)) {
    staging_ = worker.room(kLanes<T> * kChunk + places_ + (fields_.count * ring_ + 1) * stride_);
    first_column_ = staging_ + kLanes<T> * kChunk;
    diagonals_ = first_column_ + places_ + kLanes<T>;
  }

  // wait(n) returns once the slab below has finished n columns, and publish(n) says the same of this one.
  void run(auto wait, auto publish) {
    const Index nx = topology_.x.size, lag = 2 * depth_ - 1;
    RowBatch incoming(job_.addressing, topology_), outgoing(job_.addressing, {{nx}, {topology_.y.size}});
    locate(incoming, -1);
    for (Index first = -1; first - lag < nx + height_ + depth_; first += kChunk) {
      wait(lesser(first + kChunk, nx));
      load(incoming, first);
      locate(incoming, first + kChunk);
      with_form(job_.form, [&](auto form) HWY_ATTR { advance<form()>(first - 1, incoming); });
      store(outgoing, first - lag);
      publish(std::clamp<Index>(first + kChunk - lag - (height_ + depth_), 0, nx));
    }
    publish(nx);
  }

 private:
  T* diagonal(int plane, Index d) const { return diagonals_ + (plane * ring_ + (d & (ring_ - 1))) * stride_; }

  // Of the points that wrap around, only the neighbours are read. Others may still be changing.
  void locate(RowBatch& batch, Index first) const {
    batch.clear();
    for (Index q = 0; q < places_; ++q) {
      const Index x = first - q, y = base_ + q;
      const bool wanted = q <= height_ + depth_ && -1 <= y && y <= topology_.y.size;
      const Index leftmost = depth_ <= q && q < height_ + depth_ ? -1 : 0;
      batch.add(y, greater(x, leftmost), wanted ? lesser(x + kChunk, topology_.x.size) : -1, x);
    }
  }

  HWY_NOINLINE void load(const RowBatch& batch, Index first) {
    for (int plane = 0; plane < fields_.count; ++plane) {
      for (Index q = 0; q < places_; q += kLanes<T>) {
        const T* rows[kLanes<T>];
        for (Index l = 0; l < kLanes<T>; ++l)
          rows[l] = gather(batch.row(q + l), fields_.arrays[plane], staging_ + l * kChunk, kChunk);
        for (Index j = 0; j < kChunk; j += kLanes<T>) {
          transpose<T>([&](int l) { return rows[l] + j; },
                       [&](int l) { return diagonal(plane, first + j + l) + q; });
        }
      }
    }
  }

  HWY_NOINLINE void store(RowBatch& batch, Index first) {
    if (std::none_of(stages_.begin(), stages_.end(), [](const Stage& stage) { return stage.updates; }))
      return;
    for (Index q = 0; q < height_ + depth_; q += kLanes<T>) {
      for (Index j = 0; j < kChunk; j += kLanes<T>) {
        transpose<T>([&](int l) { return diagonal(kU, first + j + l) + q; },
                     [&](int l) { return staging_ + l * kChunk + j; });
      }
      for (Index place = greater(q, 1); place < lesser(q + kLanes<T>, height_ + depth_); ++place) {
        batch.clear();
        batch.add(base_ + place, first - place, first - place + kChunk, first - place);
        scatter(staging_ + (place - q) * kChunk, batch.row(0), job_.out, false);
      }
    }
  }

  template <Form kForm>
  HWY_NOINLINE void advance(Index first, RowBatch& incoming) {
    Stencil<Tag<T>, kForm> stencil(job_);
    const Index share =
        ceil_div(worker_.lookahead.aim(incoming.segments(), fields_.all()) * kGroup, kChunk * depth_);
    for (Index group = first; group < first + kChunk; group += kGroup) {
      for (Index lag = 0; lag < depth_; ++lag) {
        worker_.lookahead.fetch_now(share);
        const Stage stage = stages_[lag];
        for (Index d = group; d < group + kGroup; ++d)
          sweep_diagonal(stencil, stage, d - 2 * lag, depth_ - lag);
        stencil.flush(stage, job_.norm, worker_);
      }
    }
  }

  template <Form kForm>
  HWY_INLINE void sweep_diagonal(Stencil<Tag<T>, kForm>& stencil, const Stage stage, Index d, Index lowest) {
    const auto [nx, ny] = topology_.extent();
    Index begin = std::max({lowest, -base_, d - nx + 1}),
          end = std::min({lowest + height_, ny - base_, d + 1});
    if (begin >= end) return;
    T *out = diagonal(kU, d), *after = diagonal(kU, d + 1);
    const Star<const T*> u{out, diagonal(kU, d - 1), after, diagonal(kU, d - 1) - 1, after + 1};
    const bool starts_row = end == d + 1, ends_row = begin == d - nx + 1;
    if (topology_.x.periodic && ends_row) after[begin] = first_column_[begin];

    Coefficients<const T*> planes{.rhs = fields_.count > kRhs ? diagonal(kRhs, d) : nullptr};
    if constexpr (kForm == Form::kStored) {
      planes = {diagonal(kEast, d - 1), diagonal(kEast, d), diagonal(kNorth, d - 1) - 1,  diagonal(kNorth, d),
                diagonal(kLeak, d),     planes.rhs,         diagonal(kInverseDiagonal, d)};
    }
    const auto on_rim = [&](Index q) { return kForm != Form::kStored && topology_.on_rim(d - q, base_ + q); };
    const auto sweep_rim = [&](Index q) HWY_ATTR {
      out[q] = apply_on_rim(job_, stage, star_at(u, q), job_.op.on_rim(d - q, base_ + q), worker_);
    };
    if (on_rim(begin)) sweep_rim(begin++);
    if (begin < end && on_rim(end - 1)) sweep_rim(--end);

    const Tag<T> tag;
    const Norm norm = job_.norm;
    const auto sweep_some = [&](Index q) HWY_ATTR __attribute__((always_inline)) {
      const auto chosen =
          hn::AndNot(hn::FirstN(tag, greater(begin - q, 0)), hn::FirstN(tag, lesser(end - q, kLanes<T>)));
      hn::Store(stencil.apply(stage, norm, load_star(tag, u, q), stencil.load_any(planes, q), chosen, chosen),
                tag, out + q);
    };
    Index q = begin & -kLanes<T>;
    if (stage.check == Stage::kUnchecked) {
      if (q < begin) sweep_some(q), q += kLanes<T>;
      for (; q + kLanes<T> <= end; q += kLanes<T>) {
        hn::Store(stencil.relaxed(load_star(tag, u, q), stencil.load_any(planes, q)), tag, out + q);
      }
    }
    for (; q < end; q += kLanes<T>) sweep_some(q);

    if (topology_.x.periodic && starts_row) first_column_[d] = out[d];
  }

  const Job<T>& job_;
  const Topology topology_;
  const Fields<T> fields_;
  const std::span<const Stage> stages_;
  Worker<T>& worker_;
  const Index depth_, height_, base_, places_, stride_, ring_;
  T *staging_, *diagonals_;
  T* first_column_;  // its new values, for the last column of a periodic grid
};

template <class T>
void wavefront(const Job<T>& job, Slabs& slabs, Index slab, Worker<T>& worker) {
  // With periodic x a row's next sweep starts from its last point, so each stage makes a trip of its own.
  const Axis x = job.op.topology.x;
  const Index depth = x.periodic ? 1 : std::ssize(job.stages);
  for (Index lag = 0; lag < std::ssize(job.stages); lag += depth) {
    const Index before = lag * x.size;
    const auto wait = [&](Index columns) {
      while (slab > 0 &&
             slabs.progress[slab - 1].columns.load(std::memory_order_acquire) < before + columns) {
        std::this_thread::yield();
      }
    };
    const auto publish = [&](Index columns) {
      slabs.progress[slab].columns.store(before + columns, std::memory_order_release);
    };
    const Index y0 = slabs.begin + slab * slabs.height;
    Trip<T>(job, job.stages.subspan(lag, depth), y0 - lag, lesser(slabs.height, slabs.end - y0), worker)
        .run(wait, publish);
  }
  GRIDSOLVE_LEAVE_SIMD();
}

auto wavefront_kernels() { return std::tuple{&wavefront<float>, &wavefront<double>}; }

}  // namespace
}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridsolve::cpu {

HWY_EXPORT(wavefront_kernels);

template <class T>
void run_wavefront(const Job<T>& job, Slabs& slabs, Index slab, Worker<T>& worker) {
  for_precision<T>(GRIDSOLVE_DISPATCH(wavefront_kernels, job.simd_target)())(job, slabs, slab, worker);
}

template void run_wavefront(const Job<float>&, Slabs&, Index, Worker<float>&);
template void run_wavefront(const Job<double>&, Slabs&, Index, Worker<double>&);

}  // namespace gridsolve::cpu
#endif
