// The fused kernel. One warp streams up a strip of the grid, taking a band of rows at a time through every
// stage of the pass while the next band is on its way from memory.
//
// The band stays in registers. A lane owns adjacent columns, so a row costs two shuffles. Each stage gives
// the band back one row lower, and keeps the two rows that it will need again in shared memory. Strips
// overlap by one point a stage on every side, so warps never wait for each other. Whatever is computed in the
// overlap from unset values never reaches a point that the warp owns.
#pragma once

#include "solvers/cuda/point.cuh"

namespace gridsolve::cuda {

// The band's shape, and where things lie in shared memory.
template <class T, Form kForm>
struct StripShape {
  // Five planes of coefficients leave room for only a small band.
  static constexpr int kColumns = kForm == Form::kStored ? 2 : 4, kRows = 2 * kColumns;
  static constexpr int kWidth = kWarp * kColumns, kMostStages = kWidth / 4;
  // A shared row is [column of a lane][lane]. The padding keeps it free of bank conflicts both for lanes that
  // take their own columns and for lanes that take consecutive ones.
  static constexpr int kPitch = kWarp + 128 / sizeof(T) / kColumns, kRowSize = kColumns * kPitch;

  // Coefficients wait in a ring of rows, from the prefetched band down to the last stage's.
  GRIDSOLVE_HD static int ring_rows(int stages) { return 2 * kRows + stages + 1; }

  static Index shared_bytes(int stages, int planes, bool checked) {
    const Index values = kRows * kRowSize + stages * 2 * kWidth + planes * ring_rows(stages) * kRowSize;
    return values * sizeof(T) + (checked ? stages * kWarp * sizeof(double) : 0);
  }
};

struct StageList {
  int count;
  int plain;  // so many at the start are unchecked updates, of every point or of colours 0 and 1 in turn
  bool checked;
  Stage stages[StripShape<double, Form::kLaplace>::kMostStages];
};

template <class T, Form kForm>
class Strip : StripShape<T, kForm> {
  using Shape = StripShape<T, kForm>;
  using Shape::kColumns, Shape::kRows, Shape::kWidth, Shape::kPitch, Shape::kRowSize;

 public:
  __device__ Strip(const Equations<T>& equations, const StageList& list, const Checks& checks, Rect owned)
      : equations_(equations),
        list_(list),
        checks_(checks),
        lane_(threadIdx.x),
        x0_(owned.x0 - list.count),
        width_(owned.width()),
        y0_(owned.y0),
        y1_(owned.y1),
        ring_rows_(Shape::ring_rows(list.count)),
        totals_(shared_memory<double>() + lane_),
        transit_(shared_memory<T>(list.checked ? list.count * kWarp * sizeof(double) : 0)),
        carried_(transit_ + kRows * kRowSize),
        ring_(carried_ + list.count * 2 * kWidth) {
    const Rect counted = intersect(owned, checks.area);
    counted_y0_ = counted.y0;
    counted_y1_ = counted.y1;
    for (int j = 0; j < kColumns; ++j) {
      if (counted.contains(x0_ + lane_ * kColumns + j, counted.y0)) counted_columns_ |= 1 << j;
    }
  }

  __device__ void run(const T* from, T* to) {
    const int depth = list_.count;
    for (int s = 0; list_.checked && s < depth; ++s) totals_[s * kWarp] = 0;
    const bool regular_columns = regular(topology().x, kForm, x0_, x0_ + kWidth - 1);
    Cursor source{wrapped(y0_ - depth, topology().y.size)}, target{y0_};

    // At the top of the loop, rows from y are arriving, and the registers hold the finished band before.
    for (int y = y0_ - depth - kRows, ring_row = 0;; y += kRows) {
      finish_copies();
      __syncwarp();
      swap_bands();
      __syncwarp();
#pragma unroll 1
      for (int i = 0; i < kRows; ++i) {
        const int finished = y - kRows - depth + i;
        if (y0_ <= finished && finished < y1_) store_row(i, target, to);
        if (y + kRows + i < y1_ + depth) fetch_row(i, in_ring(ring_row + kRows + i), source, from);
      }
      if (y >= y1_ + depth) break;
      run_stages(y, ring_row, regular_columns);
      ring_row = in_ring(ring_row + kRows);
    }

    for (int s = 0; list_.checked && s < depth; ++s) {
      if (list_.stages[s].check == Stage::kUnchecked) continue;
      const double total = warp_reduce(totals_[s * kWarp], Combine{checks_.norm});
      if (lane_ == 0) checks_.add(list_.stages[s].check, blockIdx.x, total);
    }
  }

 private:
  // Memory is read and written by consecutive lanes: lane l takes columns l, l + 32 and so on of the strip.
  // A cursor holds their offsets in one row, and divides only when it enters another block.
  struct Cursor {
    int next_y, rows_left = 0;
    Index offset[kColumns] = {};
  };

  // Which points of a band a stage takes. All but kAny know that the band is regular.
  enum class Points { kAll, kEven, kOdd, kNone, kResiduals, kAny };

  __device__ const Topology& topology() const { return equations_.op.topology; }
  __device__ bool owns_column(int column) const {
    return list_.count <= column && column < list_.count + width_;
  }
  __device__ static int place_of(int column) { return column % kColumns * kPitch + column / kColumns; }
  __device__ int in_ring(int row) const {
    return row < 0 ? row + ring_rows_ : row < ring_rows_ ? row : row - ring_rows_;
  }

  __device__ void step(Cursor& cursor) const {
    const int ny = topology().y.size, y = cursor.next_y;
    if (cursor.rows_left == 0) {
      cursor.rows_left = lesser(equations_.at.rows_left_in_block(y), ny - y);
#pragma unroll
      for (int k = 0; k < kColumns; ++k) {
        cursor.offset[k] = equations_.at(wrapped(x0_ + k * kWarp + lane_, topology().x.size), y);
      }
    } else {
      for (Index& offset : cursor.offset) offset += equations_.at.row_stride;
    }
    --cursor.rows_left;
    cursor.next_y = wrapped(y + 1, ny);
  }

  __device__ void fetch_row(int i, int ring_row, Cursor& cursor, const T* from) const {
    step(cursor);
#pragma unroll
    for (int k = 0; k < kColumns; ++k) {
      const int place = place_of(lane_) + k * kWarp / kColumns;
      start_copy(transit_ + i * kRowSize + place, from + cursor.offset[k]);
      start_copying_coefficients<kForm>(ring_ + ring_row * kRowSize + place, ring_rows_ * kRowSize,
                                        equations_.op, cursor.offset[k]);
    }
  }

  __device__ void store_row(int i, Cursor& cursor, T* to) const {
    step(cursor);
#pragma unroll
    for (int k = 0; k < kColumns; ++k) {
      const T value = transit_[i * kRowSize + place_of(lane_) + k * kWarp / kColumns];
      if (owns_column(k * kWarp + lane_)) to[cursor.offset[k]] = value;
    }
  }

  __device__ void swap_bands() {
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
#pragma unroll
      for (int j = 0; j < kColumns; ++j) {
        T& in_transit = transit_[i * kRowSize + j * kPitch + lane_];
        const T arrived = in_transit;
        in_transit = band_[i][j];
        band_[i][j] = arrived;
      }
    }
  }

  // Takes the band that starts at row y, whose coefficients start at `ring_row`, through the stages.
  __device__ void run_stages(int y, int ring_row, bool regular_columns) {
    // A stage starts once the first row that it needs has come.
    const int depth = list_.count, started = min(depth, (y + kRows - (y0_ - depth) + 1) / 2);
    int s = 0;
    const auto advance_to = [&](int end, auto points, auto checked) {
#pragma unroll 1
      for (; s < end; ++s) advance<points.value, checked.value>(s, y - s - 1, in_ring(ring_row - s - 2));
    };
    const auto update_to = [&](int end, auto checked) {
      const int colour = list_.stages[s].colour;
      if (colour == Stage::kEveryColour) {
        advance_to(end, Constant<Points::kAll>{}, checked);
      } else if (((x0_ + y - s - 1 + colour) & 1) == 0) {
        advance_to(end, Constant<Points::kEven>{}, checked);
      } else {
        advance_to(end, Constant<Points::kOdd>{}, checked);
      }
    };

    if (!regular_columns || !regular(topology().y, kForm, y - depth, y + kRows - 2)) {
      advance_to(started, Constant<Points::kAny>{}, std::true_type{});
      return;
    }
    // Nearly all the time goes here. Colour and row change parity together, so one loop serves red and black.
    update_to(min(started, list_.plain), std::false_type{});
    while (s < started) {  // NOLINT(bugprone-infinite-loop): each branch advances s
      if (!list_.stages[s].updates) {
        advance_to(s + 1, Constant<Points::kResiduals>{}, std::true_type{});
      } else if (list_.stages[s].colour > 1) {
        advance_to(s + 1, Constant<Points::kNone>{}, std::false_type{});
      } else {
        update_to(s + 1, std::true_type{});
      }
    }
  }

  // Takes the band from rows y + 1 onwards before stage s to rows y onwards after it. `ring_row` holds the
  // coefficients of row y - 1.
  template <Points kPoints, bool kChecked>
  __device__ void advance(int s, int y, int ring_row) {
    T* const carried = carried_ + s * 2 * kWidth + lane_;
    T south[kColumns], centre[kColumns], total = 0;
#pragma unroll
    for (int j = 0; j < kColumns; ++j) {
      south[j] = carried[j * kWarp];
      centre[j] = carried[kWidth + j * kWarp];
      carried[j * kWarp] = band_[kRows - 2][j];
      carried[kWidth + j * kWarp] = band_[kRows - 1][j];
    }
    // Each turn takes the band's first row and appends a new last one. Unrolled, that only renames registers.
    // The rarer kinds of stage stay rolled, to keep the code small.
#pragma unroll(!kChecked ? kRows : kPoints == Points::kAny ? 1 : 2)
    for (int i = 0; i < kRows; ++i) {
      const T* const below = ring_ + ring_row * kRowSize + lane_;
      ring_row = ring_row + 1 < ring_rows_ ? ring_row + 1 : 0;
      const T* const level = ring_ + ring_row * kRowSize + lane_;
      const T west = __shfl_up_sync(kWholeWarp, centre[kColumns - 1], 1);
      const T east = __shfl_down_sync(kWholeWarp, centre[0], 1);
      Visited<T> next[kColumns];
#pragma unroll
      for (int j = 0; j < kColumns; ++j) {
        const Star<T> u{centre[j], j > 0 ? centre[j - 1] : west, j + 1 < kColumns ? centre[j + 1] : east,
                        south[j], band_[0][j]};
        const T* const left = j > 0 ? level + (j - 1) * kPitch : level + (kColumns - 1) * kPitch - 1;
        const auto c = copied_coefficients<kForm>(level + j * kPitch, left, below + j * kPitch,
                                                  ring_rows_ * kRowSize, equations_.op);
        if constexpr (kPoints == Points::kAny) {
          const int x = wrapped(x0_ + lane_ * kColumns + j, topology().x.size);
          next[j] = visit_at<kForm>(x, wrapped(y + i, topology().y.size), list_.stages[s], u, c, equations_);
        } else if (kPoints == Points::kNone || kPoints == ((i + j) % 2 == 0 ? Points::kOdd : Points::kEven)) {
          next[j] = {u.centre, 0};
          continue;
        } else {
          next[j] = visit<kForm>(kPoints != Points::kResiduals, u, c, equations_.omega);
        }
        if constexpr (kChecked) {
          const bool counts = counted_y0_ <= y + i && y + i < counted_y1_ && (counted_columns_ >> j & 1) != 0;
          total = with_term(total, counts ? next[j].measure : T{0}, checks_.norm, equations_);
        }
      }
#pragma unroll
      for (int j = 0; j < kColumns; ++j) {
        south[j] = centre[j];
        centre[j] = band_[0][j];
#pragma unroll
        for (int row = 1; row < kRows; ++row) band_[row - 1][j] = band_[row][j];
        band_[kRows - 1][j] = next[j].value;
      }
    }
    if (kChecked && list_.checked)
      totals_[s * kWarp] = combine<double>(checks_.norm, totals_[s * kWarp], total);
  }

  const Equations<T>& equations_;
  const StageList& list_;
  const Checks& checks_;
  int lane_;
  int x0_;                                             // of the strip with its overlap
  int width_, y0_, y1_;                                // of what it owns
  int counted_y0_, counted_y1_, counted_columns_ = 0;  // what adds to the checks: a bit a column of this lane
  int ring_rows_;
  double* totals_;  // this lane's, one a stage
  T* transit_;      // the band that is leaving, then the one that is arriving
  T* carried_;      // two rows a stage
  T* ring_;
  T band_[kRows][kColumns] = {};
};

}  // namespace gridsolve::cuda
