// One stage, block by block, directly on the layout. Halos are read from the neighbouring blocks.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/cpu/simd/direct.cpp"
#include <hwy/foreach_target.h>

#include "solvers/cpu/choices.hpp"
#include "solvers/cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {
namespace {

constexpr Index kPrefetchBytes = 8192, kShortRow = 64;

// Contiguous points of one row, and the values just past its two ends.
template <class T>
struct Run {
  const T *centre, *south, *north;
  T* out;
  Coefficients<const T*> c;  // c.west is not read at the first point
  T west, east, west_conductance;
  Index count;
  int parity;   // of the points that the stage takes, or Stage::kEveryColour
  Index ahead;  // how far on in the arrays to prefetch, or 0
};

// kPlain: every point is updated, out of place, and nothing is measured.
template <class D, Form kForm, bool kPlain, class T>
HWY_INLINE void sweep_run(const Job<T>& job, const Run<T> run, Worker<T>& worker) {
  constexpr Index kStep = hn::MaxLanes(D{});
  const D d;
  const Stage stage = job.stages.front();
  const Norm norm = job.norm;
  const bool stream =
      kStep > 1 && job.exceeds_cache && job.in != job.out && worth_streaming(run.count * sizeof(T));
  Stencil<D, kForm> stencil(job);
  const auto odd = lanes_of_parity(d, 1);
  const auto all = hn::FirstN(d, kStep);

  const auto next_at = [&](Index i, bool first, bool last, hn::Mask<D> counted) GRIDSOLVE_INLINED {
    const T* centre = run.centre + i;
    if (kStep > 1 && run.ahead != 0) {
      const auto prefetch = [&](const T* row)
                                GRIDSOLVE_INLINED { __builtin_prefetch(row + i + run.ahead, 0, 2); };
      prefetch(run.centre);
      if (!stream) prefetch(run.out);
      if (kForm != Form::kLaplace && run.c.rhs != nullptr) prefetch(run.c.rhs);
      if (kForm == Form::kStored)
        prefetch(run.c.east), prefetch(run.c.north), prefetch(run.c.leak), prefetch(run.c.inverse_diagonal);
    }
    const Star<hn::Vec<D>> u{hn::LoadU(d, centre),
                             first ? slide_up(d, hn::LoadU(d, centre), run.west) : hn::LoadU(d, centre - 1),
                             last ? slide_down(d, hn::LoadU(d, centre), run.east) : hn::LoadU(d, centre + 1),
                             hn::LoadU(d, run.south + i), hn::LoadU(d, run.north + i)};
    Coefficients<const T*> planes = run.c;
    if (first) planes.west = planes.east;
    auto c = stencil.load_any(planes, i);
    if (kForm == Form::kStored && first) c.west = slide_up(d, c.east, run.west_conductance);
    if constexpr (kPlain) return stencil.relaxed(u, c);
    const auto chosen = run.parity == Stage::kEveryColour ? all : (run.parity ^ i) & 1 ? odd : hn::Not(odd);
    return stencil.apply(stage, norm, u, c, chosen, counted);
  };
  const auto store = [&](hn::Vec<D> v, Index i, bool aligned) HWY_ATTR {
    if (!kPlain && !stage.updates) return;
    if (stream && aligned) return hn::Stream(v, d, run.out + i);
    hn::StoreU(v, d, run.out + i);
  };

  if constexpr (kStep == 1) {
    const bool coloured = run.parity != Stage::kEveryColour;
    for (Index i = coloured ? run.parity : 0; i < run.count; i += coloured ? 2 : 1) {
      store(next_at(i, i == 0, i == run.count - 1, all), i, false);
    }
  } else {
    // The first and last vectors overlap the aligned ones between them. They are worked out before, and
    // stored after, so that overlaps agree even in place.
    const Index last = run.count - kStep, begin = kStep - misalignment(run.out, kStep);
    const Index end = begin + round_up(greater(last - begin, 0), kStep);
    const auto head = next_at(0, true, last == 0, last == 0 ? all : hn::FirstN(d, begin));
    const auto tail = last == 0 ? head : next_at(last, false, true, hn::Not(hn::FirstN(d, end - last)));
    // Each store waits a turn, as the next load overlaps it and could not be forwarded from it.
    auto waiting = head;
    Index waiting_at = 0;
    bool aligned = begin == kStep;
    for (Index i = begin; i < end; i += kStep) {
      const auto next = next_at(i, false, false, all);
      store(waiting, waiting_at, aligned);
      waiting = next, waiting_at = i, aligned = true;
    }
    store(waiting, waiting_at, aligned);
    if (last > 0) store(tail, last, end == last);
  }
  if (!kPlain) stencil.flush(stage, norm, worker);
}

template <Form kForm, class T>
HWY_NOINLINE void sweep_any_run(const Job<T>& job, const Run<T>& run, Worker<T>& worker) {
  if (run.count >= kLanes<T>) return sweep_run<Tag<T>, kForm, false>(job, run, worker);
  sweep_run<hn::CappedTag<T, 1>, kForm, false>(job, run, worker);
}

// A block, and the offsets of the rows and columns that touch it. Past a plain edge the opposite one stands
// in, as the conductance across is zero.
struct Neighbourhood {
  Neighbourhood(const Addressing& addressing, Index column, Index row) {
    const Tiling& tiling = addressing.tiling;
    const Axis columns{tiling.blocks.nx, true}, rows{tiling.blocks.ny, true};
    const Index left = columns.wrap(column - 1), lower = rows.wrap(row - 1);
    const Rect diagonal = tiling.points({left, lower, left + 1, lower + 1});
    area = tiling.points({column, row, column + 1, row + 1});
    own = addressing.block_offset(column, row);
    west = addressing.block_offset(left, row) + diagonal.width() - 1;
    east = addressing.block_offset(columns.wrap(column + 1), row);
    south = addressing.block_offset(column, lower) + (diagonal.height() - 1) * addressing.row_stride;
    north = addressing.block_offset(column, rows.wrap(row + 1));
  }

  // Narrows the block to a part of it.
  void narrow(Rect part, Index stride) {
    const Index across = part.x0 - area.x0, up = (part.y0 - area.y0) * stride;
    own += up + across;
    west = across > 0 ? own - 1 : west + up;
    east = part.x1 < area.x1 ? own + part.width() : east + up;
    south = up > 0 ? own - stride : south + across;
    north = part.y1 < area.y1 ? own + part.height() * stride : north + across;
    area = part;
  }

  Rect area;
  Index own, west, east, south, north;
};

template <Form kForm, class T>
class BlockSweep {
 public:
  BlockSweep(const Job<T>& job, Worker<T>& worker)
      : job_(job), op_(job.op), stage_(job.stages.front()), worker_(worker) {}

  // `next` is the offset of the block that comes after.
  void operator()(const Neighbourhood& block, Index next) {
    const Topology topology = op_.topology;
    const Rect area = block.area;
    const Index stride = job_.addressing.row_stride, width = area.width();
    // The hardware prefetcher loses the thread at each short row, and never finds the halo.
    const Index lead = lesser(1 + ceil_div(kPrefetchBytes / sizeof(T), width), area.height());
    const bool has_west = topology.x.has(area.x0 - 1), has_east = topology.x.has(area.x1);
    for (Index i = 0; i < lesser(width, kShortRow); i += kLine<T>) {
      __builtin_prefetch(job_.in + block.south + i);
      __builtin_prefetch(job_.in + block.north + i);
    }
    for (Index y = area.y0, row = 0; y < area.y1; ++y, row += stride) {
      const Index p = block.own + row;
      const Index south = y > area.y0 ? p - stride : block.south,
                  north = y + 1 < area.y1 ? p + stride : block.north;
      const Index ahead = y + lead < area.y1 ? p + lead * stride : next + (y + lead - area.y1) * stride;
      __builtin_prefetch(job_.in + (ahead + block.west - block.own), 0, 2);
      __builtin_prefetch(job_.in + (ahead + block.east - block.own), 0, 2);
      Run<T> run{job_.in + p,
                 job_.in + (topology.y.has(y - 1) ? south : p),
                 job_.in + (topology.y.has(y + 1) ? north : p),
                 job_.out + p,
                 {.rhs = op_.rhs == nullptr ? nullptr : op_.rhs + p},
                 0,
                 0,
                 0,
                 width,
                 Stage::kEveryColour,
                 job_.exceeds_cache ? ahead - p : 0};
      if (has_west && takes(area.x0, y)) run.west = job_.in[block.west + row];
      if (has_east && takes(area.x1 - 1, y)) run.east = job_.in[block.east + row];
      if constexpr (kForm == Form::kStored) {
        run.c = {op_.east + p - 1, op_.east + p, op_.north + south,       op_.north + p,
                 op_.leak + p,     op_.rhs + p,  op_.inverse_diagonal + p};
        run.west_conductance = op_.east[block.west + row];
      }
      sweep_row(run, area.x0, y, topology, !has_west || !has_east);
    }
  }

 private:
  bool takes(Index x, Index y) const {
    return stage_.colour == Stage::kEveryColour || op_.topology.colour(x, y) == stage_.colour;
  }

  // Points [begin, end) of a run.
  static HWY_INLINE Run<T> part_of(Run<T> run, Index begin, Index end, bool arrays) {
    if (begin > 0) run.west = run.centre[begin - 1];
    if (end < run.count) run.east = run.centre[end];
    if (arrays) {
      if (begin > 0) run.west_conductance = run.c.east[begin - 1];
      run.c = shifted(run.c, begin);
    } else if (run.c.rhs != nullptr) {
      run.c.rhs += begin;
    }
    run.centre += begin, run.south += begin, run.north += begin, run.out += begin;
    run.count = end - begin;
    return run;
  }

  // Sets apart what the bulk formula or the alternation of colours does not cover: the rim and the seams.
  // Only copies of the run leave this function, so that it stays in registers.
  HWY_INLINE void sweep_row(Run<T> run, Index x0, Index y, Topology topology, bool at_side) {
    const bool coloured = stage_.colour != Stage::kEveryColour;
    const bool rim_row = kForm != Form::kStored && topology.y.on_rim(y);
    Index begin = 0, end = run.count;
    if (coloured) {
      if (((stage_.colour & 4) != 0) != topology.y.on_seam(y)) return;
      const Index seam = topology.x.on_seam(x0 + end - 1) ? end - 1 : end;
      ((stage_.colour & 2) != 0 ? begin : end) = seam;
    }
    if (rim_row) {
      run.c = shifted(op_.rim, rim_index(topology, x0, y));
      run.west_conductance = run.c.west[0];
      run.ahead = 0;
    } else if (kForm != Form::kStored && at_side) {
      if (begin < end && topology.x.on_rim(x0 + begin)) sweep_rim_point(run, begin++, x0, y);
      if (begin < end && topology.x.on_rim(x0 + end - 1)) sweep_rim_point(run, --end, x0, y);
    }
    if (begin == end) return;
    run = part_of(run, begin, end, rim_row || kForm == Form::kStored);
    if (coloured) run.parity = static_cast<int>((stage_.colour ^ (x0 + begin + y)) & 1);
    if (rim_row) return sweep_any_run<Form::kStored>(job_, Run<T>(run), worker_);
    if (coloured || stage_.check != Stage::kUnchecked || run.count < kLanes<T>) {
      return sweep_any_run<kForm>(job_, Run<T>(run), worker_);
    }
    sweep_run<Tag<T>, kForm, true>(job_, run, worker_);
  }

  HWY_INLINE void sweep_rim_point(const Run<T>& run, Index i, Index x0, Index y) {
    if (!takes(x0 + i, y)) return;
    const Star<T> u{run.centre[i], i > 0 ? run.centre[i - 1] : run.west,
                    i + 1 < run.count ? run.centre[i + 1] : run.east, run.south[i], run.north[i]};
    const T next = apply_at_point<Form::kStored>(job_, stage_, u, op_.on_rim(x0 + i, y), worker_);
    if (stage_.updates) run.out[i] = next;
  }

  const Job<T>& job_;
  const Operator<T>& op_;
  Stage stage_;
  Worker<T>& worker_;
};

template <class T>
void direct(const Job<T>& job, Rect blocks, Worker<T>& worker) {
  with_form(job.form, [&](auto form) HWY_ATTR {
    BlockSweep<form(), T> sweep(job, worker);
    for (Index row = blocks.y0; row < blocks.y1; ++row) {
      for (Index column = blocks.x0; column < blocks.x1; ++column) {
        Neighbourhood block(job.addressing, column, row);
        if (job.clip) block.narrow(intersect(block.area, *job.clip), job.addressing.row_stride);
        const Index next = column + 1 < blocks.x1
                               ? block.east
                               : job.addressing.block_offset(blocks.x0, lesser(row + 1, blocks.y1 - 1));
        if (!block.area.empty()) sweep(block, next);
      }
    }
  });
  hwy::FlushStream();
  GRIDSOLVE_LEAVE_SIMD();
}

auto direct_kernels() { return std::tuple{&direct<float>, &direct<double>}; }

}  // namespace
}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridsolve::cpu {

HWY_EXPORT(direct_kernels);

template <class T>
void run_direct(const Job<T>& job, Rect blocks, Worker<T>& worker) {
  for_precision<T>(GRIDSOLVE_DISPATCH(direct_kernels, job.simd_target)())(job, blocks, worker);
}

template void run_direct(const Job<float>&, Rect, Worker<float>&);
template void run_direct(const Job<double>&, Rect, Worker<double>&);

}  // namespace gridsolve::cpu
#endif
