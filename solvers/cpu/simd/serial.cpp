// One stage of Gauss-Seidel, directly on the layout. Each point waits for the one before it, so rows go along
// together, each a point behind the row below. A vector holds points of that diagonal.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/cpu/simd/serial.cpp"
#include <hwy/foreach_target.h>

#include "solvers/cpu/choices.hpp"
#include "solvers/cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridsolve::cpu::HWY_NAMESPACE {
namespace {

// Points [begin, end) of a block's row, and the offsets of point 0 there and in the rows beside it.
struct Span {
  Index begin, end, own, south, north;
  Index south_link;  // where op.north has the conductance to the south
};

// Lane l of vector g has row g + l * kVectors, so that only one vector in kVectors has to move among lanes.
template <class D, int kVectors, Form kForm>
class Diagonal {
 public:
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr int kCount = hn::MaxLanes(D{}), kRows = kVectors * kCount;

  // Takes diagonals [begin, end), a square of kCount at a time. Point i of row r is on diagonal i + r.
  static HWY_NOINLINE void sweep(const Job<T>& job, const Stage stage, const Span* rows, Index begin,
                                 Index end, Worker<T>& worker) {
    const Operator<T>& op = job.op;
    const Norm norm = job.norm;
    T* const u = job.out;
    const T *below = u + rows[0].south, *above = u + rows[kRows - 1].north - (kRows - 1);
    const Diagonal at(rows);
    Stencil<D, kForm> stencil(job);
    V west[kVectors], centre[kVectors], to_west[kVectors], to_north[kVectors];
    at.pick(u, begin - 1, west), at.pick(u, begin, centre);
    if constexpr (kForm == Form::kStored)
      at.pick(op.east, begin - 1, to_west), at.pick(op.north, begin - 1, to_north);
    const bool has_rhs = kForm != Form::kLaplace && op.rhs != nullptr;
    for (Index first = begin; first < end; first += kCount) {
      Squares values, rhs, east, north, leak, inverse;
      at.load(u, first + 1, values);
      if (has_rhs) at.load(op.rhs, first, rhs);
      if constexpr (kForm == Form::kStored) {
        at.load(op.east, first, east), at.load(op.north, first, north);
        at.load(op.leak, first, leak), at.load(op.inverse_diagonal, first, inverse);
      }
      for (int k = 0; k < kCount; ++k) {
        V ahead[kVectors + 1];
#pragma GCC unroll 4
        for (int g = 0; g < kVectors; ++g) ahead[g] = hn::Load(d, values[g][k]);
        ahead[kVectors] = slide_down(d, ahead[0], above[first + k]);
        V south = slide_up(d, west[kVectors - 1], below[first + k]), to_south = south;
        if constexpr (kForm == Form::kStored)
          to_south = slide_up(d, to_north[kVectors - 1], op.north[rows[0].south_link + first + k]);
#pragma GCC unroll 4
        for (int g = 0; g < kVectors; ++g) {
          // What leads west and south is carried over from the last diagonal.
          const T* own = east[g][k];
          auto c = stencil.load_any(
              {own, own, own, north[g][k], leak[g][k], has_rhs ? rhs[g][k] : nullptr, inverse[g][k]}, 0);
          if constexpr (kForm == Form::kStored) {
            c.west = std::exchange(to_west[g], c.east);
            c.south = std::exchange(to_south, std::exchange(to_north[g], c.north));
          }
          const Star<V> star{centre[g], west[g], ahead[g], south, ahead[g + 1]};
          const V next = stage.updates ? stencil.relaxed(star, c) : star.centre;
          if (stage.check != Stage::kUnchecked)
            stencil.add(norm, stencil.terms(norm, star, c, next), hn::FirstN(d, kCount));
          hn::Store(next, d, values[g][k]);
          south = star.west, west[g] = next, centre[g] = star.east;
        }
      }
      if (stage.updates) at.store(values, u, first);
    }
    stencil.flush(stage, norm, worker);
  }

 private:
  struct alignas(64) Squares {
    auto& operator[](int g) { return of[g]; }
    T of[kVectors][kCount][kCount];
  };

  HWY_INLINE explicit Diagonal(const Span* rows) {
    for (int r = 0; r < kRows; ++r) start_[r % kVectors][r / kVectors] = rows[r].own - r;
  }

  HWY_INLINE void pick(const T* array, Index diagonal, V* vectors) const {
#pragma GCC unroll 4
    for (int g = 0; g < kVectors; ++g) {
      T lanes[kCount];
      for (int l = 0; l < kCount; ++l) lanes[l] = array[start_[g][l] + diagonal];
      vectors[g] = hn::LoadU(d, lanes);
    }
  }

  HWY_INLINE void load(const T* array, Index first, Squares& squares) const {
#pragma GCC unroll 4
    for (int g = 0; g < kVectors; ++g) {
      turn(
          [&](int l) {
            if (kCount > 1) __builtin_prefetch(array + start_[g][l] + first + 4 * kLine<T>);
            return array + start_[g][l] + first;
          },
          [&](int k) { return squares[g][k]; });
    }
  }

  HWY_INLINE void store(Squares& squares, T* array, Index first) const {
#pragma GCC unroll 4
    for (int g = 0; g < kVectors; ++g) {
      turn([&](int k) { return squares[g][k]; }, [&](int l) { return array + start_[g][l] + first; });
    }
  }

  static HWY_INLINE void turn(auto from, auto to) {
    if constexpr (kCount == 1) {
      *to(0) = *from(0);
    } else {
      transpose<T>(from, to);
    }
  }

  static constexpr D d{};
  Index start_[kVectors][kCount];
};

template <class T, Form kForm>
class SerialSweep {
 public:
  SerialSweep(const Job<T>& job, const Stage& stage, Worker<T>& worker)
      : job_(job), op_(job.op), stage_(stage), worker_(worker) {}

  void run(Rect area) {
    const Index width = job_.addressing.tiling.block.nx;
    const Axis up = op_.topology.y;
    // The last row of a ring reads the first, which must have been stored by then.
    const Index most = lesser(Wide::kRows, up.periodic ? up.size - 1 : up.size);
    for (Index y = area.y0, count = 0; y < area.y1; y += count) {
      count = has_rim(up, y) ? 1 : lesser(most, area.y1 - (has_rim(up, area.y1 - 1) ? 1 : 0) - y);
      for (Index column = area.x0 / width; column * width < area.x1; ++column) {
        rows_.clear();
        for (Index r = 0; r < count; ++r) rows_.emplace_back(job_.addressing, column, y + r, area);
        sweep_rows();
      }
    }
  }

 private:
  // Enough vectors to hide some of the wait for the last diagonal.
  using Wide =
      Diagonal<Tag<T>,
               kForm == Form::kStored && kLanes<T> >= 8 ? 1 : std::min<int>(kSerialRows / kLanes<T>, 4),
               kForm>;
  using Narrow = Diagonal<hn::CappedTag<T, 1>, 4, kForm>;
  using Single = Diagonal<hn::CappedTag<T, 1>, 1, kForm>;

  static bool has_rim(Axis axis, Index i) { return kForm != Form::kStored && axis.on_rim(i); }

  // A row's end stands apart where its neighbour is not next to it in memory.
  void sweep_rows() {
    const BlockRow& first = rows_.front();
    const Axis across = op_.topology.x, up = op_.topology.y;
    const Index count = first.count;
    const Index begin = first.x0 > 0 && first.west == first.own - 1 && !has_rim(up, first.row) ? 0 : 1;
    const bool goes_on = first.x0 + count < across.size && first.east == first.own + count;
    const Index end = has_rim(up, first.row) ? begin : greater(goes_on ? count : count - 1, begin);
    std::array<Span, Wide::kRows> spans;
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      const BlockRow& row = rows_[r];
      // Past a plain edge any finite value serves, but not one that another thread writes.
      spans[r] = {begin,
                  end,
                  row.own,
                  up.has(row.row - 1) ? row.south : row.own,
                  up.has(row.row + 1) ? row.north : row.own,
                  row.south};
      sweep_points(row, spans[r], 0, begin);
    }
    sweep<Wide, Narrow, Single>({spans.data(), rows_.size()});
    for (std::size_t r = 0; r < rows_.size(); ++r) sweep_points(rows_[r], spans[r], end, count);
  }

  // Each kernel takes the whole diagonals that it can, and leaves the corners to narrower ones.
  template <class Kernel, class... Narrower>
  void sweep(std::span<const Span> rows) {
    const auto leave = [&](std::span<const Span> rest) {
      if constexpr (sizeof...(Narrower) > 0) sweep<Narrower...>(rest);
    };
    for (; rows.size() >= Kernel::kRows; rows = rows.subspan(Kernel::kRows)) {
      std::array<Span, Kernel::kRows> corner;
      Index begin = 0, end = rows[0].end;
      for (int r = 0; r < Kernel::kRows; ++r)
        begin = greater(begin, rows[r].begin + r), end = lesser(end, rows[r].end + r);
      end -= (end - begin) % Kernel::kCount;
      if (end <= begin) {
        leave(rows.first(Kernel::kRows));
        continue;
      }
      for (int r = 0; r < Kernel::kRows; ++r) corner[r] = rows[r], corner[r].end = begin - r;
      leave(corner);
      Kernel::sweep(job_, stage_, rows.data(), begin, end, worker_);
      for (int r = 0; r < Kernel::kRows; ++r) corner[r] = rows[r], corner[r].begin = end - r;
      leave(corner);
    }
    leave(rows);
  }

  // Anywhere, but slowly.
  __attribute__((flatten, noinline)) void sweep_points(const BlockRow& row, const Span& span, Index begin,
                                                       Index end) {
    T* const u = job_.out;
    const Axis across = op_.topology.x;
    for (Index i = begin; i < end; ++i) {
      const Index x = row.x0 + i, p = row.own + i;
      const Star<T> star{u[p],
                         u[i > 0               ? p - 1
                           : across.has(x - 1) ? row.west
                                               : p],
                         u[i + 1 < row.count   ? p + 1
                           : across.has(x + 1) ? row.east
                                               : p],
                         u[span.south + i], u[span.north + i]};
      const Coefficients<T> c = op_.at(x, row.row, row);
      // NOLINTNEXTLINE(bugprone-branch-clone): they differ in every form but the stored one
      const T next = op_.topology.on_rim(x, row.row)
                         ? apply_at_point<Form::kStored>(job_, stage_, star, c, worker_)
                         : apply_at_point<kForm>(job_, stage_, star, c, worker_);
      if (stage_.updates) u[p] = next;
    }
  }

  const Job<T>& job_;
  const Operator<T>& op_;
  const Stage stage_;
  Worker<T>& worker_;
  std::vector<BlockRow> rows_;
};

template <class T>
void serial(const Job<T>& job, const Stage& stage, Rect area, Worker<T>& worker) {
  with_form(job.form, [&](auto form) HWY_ATTR { SerialSweep<T, form()>(job, stage, worker).run(area); });
  GRIDSOLVE_LEAVE_SIMD();
}

auto serial_kernels() { return std::tuple{&serial<float>, &serial<double>}; }

}  // namespace
}  // namespace gridsolve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridsolve::cpu {

HWY_EXPORT(serial_kernels);

template <class T>
void run_serial(const Job<T>& job, const Stage& stage, Rect area, Worker<T>& worker) {
  for_precision<T>(GRIDSOLVE_DISPATCH(serial_kernels, job.simd_target)())(job, stage, area, worker);
}

template void run_serial(const Job<float>&, const Stage&, Rect, Worker<float>&);
template void run_serial(const Job<double>&, const Stage&, Rect, Worker<double>&);

}  // namespace gridsolve::cpu
#endif
