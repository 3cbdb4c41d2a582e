#include "solvers/study/cpu_model.hpp"

#include "layouts/all.hpp"
#include "solvers/cpu/choices.hpp"
#include "solvers/cpu/partition.hpp"

namespace gridsolve {
namespace {

// The seams' own colours are too few points to count.
double share_of_points(const Stage& stage) {
  if (!stage.updates || stage.colour > 1) return 0;
  return stage.colour == Stage::kEveryColour ? 1 : 0.5;
}

// The distinct points of a grown area, which may have wrapped around onto itself.
Extent distinct(Rect grown, const Topology& topology) {
  return {lesser(grown.width(), topology.x.size), lesser(grown.height(), topology.y.size)};
}

Rect with_neighbours(Rect area, const Topology& topology) {
  return Skew(topology, std::array{Stage{}}).read_for(area);
}

}  // namespace

void Work::add(const Work& other, double times) {
  for (std::size_t i = 0; i < updates.size(); ++i) updates[i] += times * other.updates[i];
  redundant += times * other.redundant;
  read += times * other.read;
  written += times * other.written;
  streamed += times * other.streamed;
  halo += times * other.halo;
}

CpuModel::CpuModel(Arrays arrays, Order order, const ExecutionSettings& execution, Index cache)
    : arrays_(arrays),
      order_(order),
      execution_(execution),
      cache_(cache),
      tiling_(arrays.topology.extent(), *execution.block) {
  with_layout(execution.layout, tiling_, [&](auto layout) { array_bytes_ = layout.size() * arrays.element; });
  int thread = 0;
  for (const Rect& blocks : cpu::deal_blocks(tiling_, *execution.threads, execution.partition)) {
    if (const Rect area = tiling_.points(blocks); !area.empty()) parts_.push_back({thread, area});
    ++thread;
  }
}

double CpuModel::working_set_bytes() const {
  const bool spare = order_ == Order::kSimultaneous || (order_ == Order::kColoured && *execution_.fuse > 1);
  return static_cast<double>(array_bytes_) * (arrays_.count + (spare ? 1 : 0));
}

Work CpuModel::work_of(const Pass& pass) const {
  Work work{std::vector<double>(*execution_.threads)};
  if (pass.stages.empty()) return work;
  if (order_ == Order::kLexicographic) {
    sweep_in_slabs(pass, work);
  } else if (*execution_.fuse > 1) {
    sweep_in_bands(pass, work);
  } else {
    for (const Stage& stage : pass.stages) {
      // Jacobi measures a residual inside the next sweep.
      if (stage.updates ? stage.colour <= 1 : order_ != Order::kSimultaneous) sweep_directly(stage, work);
    }
  }
  return work;
}

// Streaming stores, which are used once the arrays exceed the cache, do not fetch the lines that they fill.
void CpuModel::write_elsewhere(double points, bool may_stream, Work& work) const {
  work.written += points * arrays_.element;
  const bool streams = may_stream && working_set_bytes() > cache_ && execution_.simd != "scalar";
  (streams ? work.streamed : work.read) += points * arrays_.element;
}

void CpuModel::sweep_directly(const Stage& stage, Work& work) const {
  for (const auto& [thread, area] : parts_) {
    const Extent reach = distinct(with_neighbours(area, arrays_.topology), arrays_.topology);
    const double points = area.count();
    const double halo = (reach.nx - area.width()) * area.height() + (reach.ny - area.height()) * area.width();
    // The rows between two rows of blocks are fetched twice, unless a row of blocks stays in the cache.
    const double block_row = bytes_of_all(area.width() * tiling_.block.ny) * parts_.size();
    const Index refetched_rows = block_row > cache_ ? 2 * (ceil_div(area.height(), tiling_.block.ny) - 1) : 0;
    work.read += bytes_of_all(points) + (halo + refetched_rows * area.width()) * arrays_.element;
    work.halo += halo * arrays_.element * (stage.updates ? share_of_points(stage) : 1);
    work.updates[thread] += points * share_of_points(stage);
    if (order_ == Order::kSimultaneous) {
      write_elsewhere(points, cpu::worth_streaming(tiling_.block.nx * arrays_.element), work);
    } else if (stage.updates) {
      work.written += points * arrays_.element;
    }
  }
}

void CpuModel::sweep_in_bands(const Pass& pass, Work& work) const {
  const Skew skew(arrays_.topology, pass.stages);
  for (const auto& [thread, area] : parts_) {
    work.halo += (distinct(skew.read_for(area), arrays_.topology).count() - area.count()) * arrays_.element;
    for (const Rect& strip : cpu::fused_strips(area, skew, arrays_.element)) {
      const Rect read = skew.read_for(strip);
      work.read += bytes_of_all(read.count());
      write_elsewhere(strip.count(), true, work);
      // A stage takes the strip's full width, but only the rows that later stages need.
      for (const auto& [stage, lag] : skew.stages) {
        const double points = read.width() * skew.grown(strip, skew.depth - lag).height();
        work.updates[thread] += points * share_of_points(stage);
        work.redundant += (points - strip.count()) * share_of_points(stage);
      }
    }
  }
}

cpu::SlabShape CpuModel::slab_shape(Index depth) const {
  return cpu::slab_shape(arrays_.topology, depth, arrays_.stored(), *execution_.threads);
}

// The rows that each slab writes. Each stage runs a row lower than the one before.
std::vector<Share> CpuModel::slabs(Index depth) const {
  const auto [nx, ny] = tiling_.grid;
  const Index height = slab_shape(depth).height;
  std::vector<Share> shares;
  for (Index y = 0; y < ny + depth - 1; y += height) {
    shares.push_back({static_cast<int>(y / height % *execution_.threads),
                      intersect({0, y - (depth - 1), nx, y + height}, whole(tiling_.grid))});
  }
  return shares;
}

void CpuModel::sweep_in_slabs(const Pass& pass, Work& work) const {
  const Topology& topology = arrays_.topology;
  const auto [nx, ny] = tiling_.grid;
  // With periodic y a residual makes a trip of its own. Otherwise a slab stays in the cache from stage to
  // stage.
  const Index stages = std::ssize(pass.stages), depth = topology.y.periodic ? 1 : stages,
              trips = stages / depth;
  const Index height = slab_shape(depth).height;
  if (pass.undoable) {
    work.read += 2.0 * array_bytes_;
    work.written += array_bytes_;
  }
  Index y = 0;
  for (const auto& [thread, area] : slabs(depth)) {
    work.read += bytes_of_all(with_neighbours(area, topology).count()) * trips;
    for (Index lag = 0; lag < stages; ++lag) {
      const Stage& stage = pass.stages[lag];
      const Index first = y - lag % depth;
      const Rect rows = intersect({0, first, nx, first + height}, whole(tiling_.grid));
      work.updates[thread] += rows.count() * share_of_points(stage);
      // The stage's lowest row and the row under it belong to different threads, and each reads the other.
      const bool border = first < ny && (first > 0 || (topology.y.periodic && first == 0));
      if (border && *execution_.threads > 1) work.halo += 2.0 * nx * arrays_.element;
      if (lag % depth == 0 && stage.updates) work.written += area.count() * arrays_.element;
    }
    y += height;
  }
}

Index CpuModel::shared_cache_lines(Index depth) const {
  return shared_lines(execution_.layout, tiling_, arrays_.element,
                      order_ == Order::kLexicographic ? slabs(depth) : parts_);
}

}  // namespace gridsolve
