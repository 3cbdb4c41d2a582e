// Fused sweeps. The area is cut into overlapping vertical strips. A strip is streamed upwards a band of rows
// at a time, and each band goes through all stages while it is in L1, every stage one row behind the last.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/cpu/simd/band.cpp"
#include <hwy/foreach_target.h>

#include <cstring>
#include <utility>

#include "solvers/cpu/choices.hpp"
#include "solvers/cpu/ring.hpp"
#include "solvers/cpu/simd/rim_column-inl.hpp"
#include "solvers/cpu/simd/seam_column-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {
namespace {

template <class T>
class Strip {
 public:
  Strip(const Job<T>& job, const Skew& skew, Rect owned, Worker<T>& worker)
      : job_(job),
        skew_(skew),
        topology_(job.op.topology),
        fields_(job),
        worker_(worker),
        owned_(owned),
        depth_(skew.depth),
        read_(skew.read_for(owned)),
        vectors_(round_up(ceil_div(column_of(read_.x1), kLanes<T>), 2)),
        height_(band_height()),
        stretches_(stretches()),
        first_colour_(topology_.x.wrap(read_.x0) & 1) {
    allocate();
    describe_columns();
  }

  void run() {
    RowBatch incoming(job_.addressing, topology_),
        outgoing(job_.addressing, {{topology_.x.size}, {topology_.y.size}});
    const Steps up = skew_.y;
    Index step = up.step_of(read_.y0);
    locate(incoming, step);
    for (; up.start_of(step - depth_) < owned_.y1; step += height_) {
      const auto rows_at = [&](Index lag) {
        return Rows{up.start_of(step - lag), up.start_of(step - lag + height_)};
      };
      const Rows newest = rows_at(0), oldest = rows_at(depth_);
      load(incoming, lesser(newest.end, read_.y1) - newest.begin);
      locate(incoming, step + height_);
      const Index share = ceil_div(worker_.lookahead.aim(incoming.segments(), fields_.all()), depth_);
      Index drift = 0, reached = 0;
      Rows rows{}, needed{};
      for (const auto& [stage, lag] : skew_.stages) {
        if (std::exchange(reached, lag) < lag) {
          worker_.lookahead.fetch_now(share);
          rows = rows_at(lag);
          needed = {up.before(owned_.y0, depth_ - lag), up.after(owned_.y1, depth_ - lag)};
        }
        if (applies(stage, rows))
          run_stage(stage, rows, stage.updates ? needed : Rows{owned_.y0, owned_.y1},
                    newest.begin - rows.begin, drift);
        if (moves_rows(stage)) ++drift;
      }
      store(outgoing, oldest, rings_[kU].behind(newest.begin - oldest.begin + drift));
      for (int plane = 0; plane < planes(); ++plane) rings_[plane].advance(newest.end - newest.begin);
    }
  }

 private:
  struct Rows {
    Index begin, end;
  };

  static bool moves_rows(const Stage& stage) { return stage.updates && stage.colour == Stage::kEveryColour; }
  int planes() const { return std::max(fields_.count, 2); }
  Index width() const { return vectors_ * kLanes<T>; }
  // Transposing moves whole squares, so it runs a little past the width.
  Index reach() const { return width() + round_up(vectors_, kLanes<T>) - vectors_; }

  // The strip's column for position x. Each seam that it has passed takes two.
  Index column_of(Index x) const {
    const Index size = topology_.x.size;
    return x - read_.x0 + (skew_.x.skips_seam ? Steps::laps(x, size) - Steps::laps(read_.x0, size) : 0);
  }

  // Which of the grid's columns fill a row of the strip.
  std::vector<Segment> stretches() const {
    std::vector<Segment> all;
    const auto add = [&](Index column, Index count, Index first) {
      if (column < reach()) all.push_back({column, lesser(count, reach() - column), first});
    };
    topology_.x.for_each_stretch(read_.x0, read_.x0 + reach(), [&](Index x, Index first, Index count) {
      add(column_of(x), count, first);
      if (skew_.x.skips_seam) add(column_of(x) + count, 1, topology_.x.size - 1);
    });
    return all;
  }

  // As many rows as stay in L1, so that a narrow strip pays for each stage's start no more often than a wide
  // one.
  Index band_height() const {
    const Index group = group_height(job_.form), row_bytes = (vectors_ + 4) * kLanes<T> * Index{sizeof(T)};
    const Index fitting = caches().l1 * 3 / 4 / row_bytes / fields_.count;
    const Index wanted = read_.height() <= fitting + greater(group, fitting / 3)
                             ? round_up(read_.height() + depth_, group)
                             : fitting / group * group;
    return std::clamp(wanted, group, kTallestBand);
  }

  void allocate() {
    // The stride is odd, which spreads rows over the cache sets.
    constexpr Index kMargin = 2;
    const Index stride = ((round_up(vectors_, kLanes<T>) + 2 * kMargin) | 1) * kLanes<T>;
    const Index rows = skew_.y.span(height_ + depth_) + 2,
                drift = std::count_if(job_.stages.begin(), job_.stages.end(), moves_rows);
    constexpr Index kOtherRows = 3 + 2 * 7;
    T* next = worker_.room((fields_.count * rows + drift + kOtherRows) * stride) + kMargin * kLanes<T>;

    const auto new_row = [&] { return std::exchange(next, next + stride); };
    staging_ = new_row(), counted_ = new_row();
    for (int plane = 0; plane < fields_.count; ++plane)
      rings_[plane].assign(plane == kU ? rows + drift : rows, new_row);
    if (job_.op.stored()) std::fill_n(*rings_[kNorth].behind(1), width(), 0);
    if (job_.op.rhs == nullptr) {
      T* constant = new_row();
      std::fill_n(constant, width(), job_.op.interior.rhs);
      rings_[kRhs].assign(rows, [&] { return constant; });
    }
    for (const Index y : {Index{0}, topology_.y.size - 1}) {
      const bool reached = topology_.y.on_rim(y) && read_.y0 <= y && y < read_.y1;
      if (reached && !job_.op.stored()) rim_rows_[y > 0] = load_rim_row(y, new_row);
    }
  }

  static bool all_alike(const T* values, Index count) {
    return count < 2 || std::memcmp(values, values + 1, (count - 1) * sizeof(T)) == 0;
  }

  RowCoefficients<T> load_rim_row(Index y, auto new_row) {
    const Axis axis = topology_.x;
    const Coefficients<const T*> c = shifted(job_.op.rim, rim_index(topology_, 0, y));
    // The corners belong to the rim columns.
    const Index x0 = axis.periodic ? 0 : greater(read_.x0, 1),
                x1 = axis.periodic ? axis.size : lesser(read_.x1, axis.size - 1);
    const auto is_steady = [&](const T* side) { return all_alike(side + x0, x1 - x0); };
    if (is_steady(c.inverse_diagonal) && c.inverse_diagonal[x0] == 0) return {.fixed = true};
    const bool steady = std::ranges::all_of(
        std::array{c.west, c.east, c.south, c.north, c.leak, c.inverse_diagonal}, is_steady);
    const auto copy_of = [&](const T* side) HWY_ATTR {
      T* row = new_row();
      if (steady && side != c.rhs) {
        std::fill_n(row, kLanes<T>, side[x0]);
      } else {
        transpose_in(gather(std::span(stretches_), side, staging_, reach()), row);
      }
      return row;
    };
    return {{copy_of(c.west), copy_of(c.east), copy_of(c.south), copy_of(c.north), copy_of(c.leak),
             copy_of(c.rhs), copy_of(c.inverse_diagonal)},
            steady};
  }

  void describe_columns() {
    const Axis axis = topology_.x;
    const bool has_rim = !job_.op.stored();
    const auto owns = [&](Index x) { return owned_.x0 <= x && x < owned_.x1; };
    std::fill_n(staging_, width(), 0);
    for (Index x = owned_.x0, i = column_of(x); x < owned_.x1; ++x, ++i)
      staging_[i] = !(has_rim && axis.on_rim(x)) && !(skew_.x.skips_seam && axis.on_seam(x));
    transpose_in(staging_, counted_);
    std::fill_n(counted_ - kLanes<T>, kLanes<T>, 0);
    std::fill_n(counted_ + width(), kLanes<T>, 0);
    axis.for_each_stretch(read_.x0, read_.x1, [&](Index x, Index first, Index count) {
      if (!skew_.x.skips_seam || first + count < axis.size) return;
      seam_columns_.emplace_back(column_of(x + count - 1), vectors_, owns(x + count - 1));
    });
    if (!has_rim || axis.periodic) return;
    for (Index x = 0; x < axis.size; x += greater(axis.size - 1, 1)) {
      if (x < read_.x0 || x >= read_.x1) continue;
      const Index first = topology_.y.periodic ? 0 : read_.y0,
                  count = topology_.y.periodic ? topology_.y.size : read_.height();
      const T* inverse = job_.op.rim.inverse_diagonal + rim_column(topology_.extent(), x) + first;
      rim_columns_.emplace_back(job_.op, x, x - read_.x0, vectors_, owns(x),
                                *inverse == 0 && all_alike(inverse, count));
    }
  }

  void transpose_in(const T* from, T* row) const {
    const Index vectors = vectors_;
    for (Index j = 0; j < vectors; j += kLanes<T>) {
      transpose<T>([&](int l) { return from + l * vectors + j; },
                   [&](int l) { return row + (j + l) * kLanes<T>; });
    }
    repeat_ends(row, vectors_);
  }

  // Backwards, as the last square of a lane may spill into the next lane.
  void transpose_out(const T* row, T* to) const {
    const Index vectors = vectors_;
    for (Index j = round_up(vectors, kLanes<T>) - kLanes<T>; j >= 0; j -= kLanes<T>) {
      transpose<T>([&](int l) { return row + (j + l) * kLanes<T>; },
                   [&](int l) { return to + l * vectors + j; });
    }
  }

  void locate(RowBatch& batch, Index step) const {
    batch.clear();
    const Index end = lesser(skew_.y.start_of(step + height_), read_.y1);
    for (Index y = skew_.y.start_of(step); y < end; ++y) batch.add(y, stretches_);
  }

  HWY_NOINLINE void load(const RowBatch& batch, Index rows) {
    for (Index r = 0; r < rows; ++r) {
      for (int plane = 0; plane < fields_.count; ++plane) {
        transpose_in(gather(batch.row(r), fields_.arrays[plane], staging_, reach()),
                     rings_[plane].behind(0)[r]);
      }
      // Nothing conducts across the strip's left side, which may be the grid's.
      if (job_.op.stored()) rings_[kEast].behind(0)[r][-kLanes<T>] = 0;
    }
  }

  HWY_NOINLINE void store(RowBatch& batch, Rows finished, T* const* rows) {
    const Index begin = greater(finished.begin, owned_.y0), end = lesser(finished.end, owned_.y1);
    const std::array owned{Segment{column_of(owned_.x0), owned_.width(), owned_.x0}};
    batch.clear();
    for (Index y = begin; y < end; ++y) batch.add(y, owned);
    for (Index y = begin; y < end; ++y) {
      transpose_out(rows[y - finished.begin], staging_);
      scatter(staging_, batch.row(y - begin), job_.out, job_.exceeds_cache);
    }
  }

  // Most bands have no point of a seam's colours.
  bool applies(const Stage& stage, Rows rows) const {
    return stage.colour < 2 || (((stage.colour & 2) == 0 || !seam_columns_.empty()) &&
                                ((stage.colour & 4) == 0 || rows.end - rows.begin > height_));
  }

  // The band of one stage lies `back` rows behind the newest, and has drifted down `drift` slots.
  HWY_INLINE void run_stage(const Stage stage, Rows all, Rows needed, Index back, Index drift) {
    Band<T> band{{rings_[kU].behind(back + drift)}, vectors_, counted_};
    for (int plane = kRhs; plane < planes(); ++plane) band.planes[plane] = rings_[plane].behind(back);
    const Index end = lesser(all.end, needed.end), last = topology_.y.size - 1;
    const Index first_plain = topology_.y.periodic ? 0 : 1;
    // The rows go in runs that are treated alike: the rim and the grid's last stand apart, and so do the
    // owned ones.
    for (Index y = greater(all.begin, needed.begin), rows = 0; y < end; y += rows) {
      const Index row = topology_.y.wrap(y), limit = y < owned_.y0   ? owned_.y0
                                                     : y < owned_.y1 ? owned_.y1
                                                                     : end;
      const bool counts = owned_.y0 <= y && y < owned_.y1, checked = stage.check != Stage::kUnchecked;
      rows =
          row < first_plain || row == last ? 1 : lesser(last - row, (checked ? lesser(limit, end) : end) - y);
      if (stage.colour != Stage::kEveryColour && ((stage.colour & 4) != 0) != topology_.y.on_seam(row))
        continue;
      const Stage own = counts ? stage : Stage{stage.updates, stage.colour};
      const bool seam_alone = stage.updates && stage.colour != Stage::kEveryColour && (stage.colour & 2) != 0;
      if (!seam_alone) run_rows(own, band, y - all.begin, row, rows);
      for (const SeamColumn<T>& column : seam_columns_) {
        if (seam_alone || !stage.updates) {
          column.apply(job_, own, band, y - all.begin, row, rows, worker_);
        } else {
          column.restore(band.planes[kU] + y - all.begin, stage.colour, row, rows);
        }
      }
    }
  }

  // So many rows from row `first` of the band, which is row y of the grid.
  HWY_INLINE void run_rows(const Stage stage, const Band<T>& band, Index first, Index y, Index rows) {
    for (RimColumn<T>& column : rim_columns_) column.take(band.planes[kU] + first, rows);
    const Index grouped = stage.updates ? rows & -Index{group_height(job_.form)} : 0;
    if (grouped > 0) {
      with_form(job_.form, [&](auto form) HWY_ATTR {
        relax_groups<form()>(job_, stage, band, first, first + grouped, starts_even(stage, y), worker_);
      });
    }
    for (Index r = grouped; r < rows; ++r) run_row(stage, band, first + r, y + r);

    T* const* out = band.planes[kU] + first - (moves_rows(stage) ? 1 : 0);
    for (Index r = 0, vectors = vectors_; r < rows && stage.updates; ++r) repeat_ends(out[r], vectors);
    for (RimColumn<T>& column : rim_columns_) column.put_back(job_, stage, y, out, rows, worker_);
  }

  bool starts_even(const Stage& stage, Index y) const {
    return ((first_colour_ + y + stage.colour) & 1) == 0;
  }

  HWY_NOINLINE void run_row(const Stage& stage, const Band<T>& band, Index r, Index y) {
    const bool on_rim = !job_.op.stored() && topology_.y.on_rim(y);
    const RowCoefficients<T> planes =
        on_rim ? rim_rows_[y > 0] : RowCoefficients<T>{band.coefficients(job_.form, r)};
    if (planes.fixed) {
      if (moves_rows(stage)) copy(band.planes[kU][r], width(), band.planes[kU][r - 1], false);
      return;
    }
    with_form(on_rim ? Form::kStored : job_.form, [&](auto form) HWY_ATTR {
      apply_to_row<form()>(job_, stage, band, r, planes, starts_even(stage, y), worker_);
    });
  }

  const Job<T>& job_;
  const Skew& skew_;
  const Topology topology_;
  const Fields<T> fields_;
  Worker<T>& worker_;
  const Rect owned_;
  const Index depth_;
  const Rect read_;
  const Index vectors_, height_;
  const std::vector<Segment> stretches_;
  const Index first_colour_;  // of the strip's first column, in row 0 of the grid

  std::array<Ring<T>, kPlanes> rings_;
  T *staging_, *counted_;  // staging_ is one row in the order of the grid
  RowCoefficients<T> rim_rows_[2] = {};
  std::vector<RimColumn<T>> rim_columns_;
  std::vector<SeamColumn<T>> seam_columns_;
};

template <class T>
void band(const Job<T>& job, Rect area, Worker<T>& worker) {
  const Skew skew(job.op.topology, job.stages);
  for (const Rect& strip : fused_strips(area, skew, sizeof(T))) Strip<T>(job, skew, strip, worker).run();
  hwy::FlushStream();
  GRIDSOLVE_LEAVE_SIMD();
}

auto band_kernels() { return std::tuple{&band<float>, &band<double>}; }

}  // namespace
}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridsolve::cpu {

HWY_EXPORT(band_kernels);

template <class T>
void run_band(const Job<T>& job, Rect area, Worker<T>& worker) {
  for_precision<T>(GRIDSOLVE_DISPATCH(band_kernels, job.simd_target)())(job, area, worker);
}

template void run_band(const Job<float>&, Rect, Worker<float>&);
template void run_band(const Job<double>&, Rect, Worker<double>&);

}  // namespace gridsolve::cpu
#endif
