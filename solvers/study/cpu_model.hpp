// What a pass costs on the CPU back end, worked out from the way that it cuts up the grid.
#pragma once

#include <vector>

#include "layouts/layout.hpp"
#include "solvers/cpu/choices.hpp"
#include "solvers/study/shared_lines.hpp"

namespace gridsolve {

// The whole arrays that a sweep reads: the field, and any source and coefficients.
struct Arrays {
  Topology topology;
  int count;
  Index element;  // bytes

  bool stored() const { return count > 2; }
};

struct Work {
  std::vector<double> updates;             // by each thread, fixed points and overlaps included
  double redundant = 0;                    // those of them that lie in overlaps
  double read = 0, written = 0, halo = 0;  // bytes
  double streamed = 0;                     // those of the written bytes that bypass the cache

  void add(const Work& other, double times);
};

class CpuModel {
 public:
  // `execution` has nothing left open, and `cache` is the bytes that the threads can keep between sweeps.
  CpuModel(Arrays arrays, Order order, const ExecutionSettings& execution, Index cache);

  Work work_of(const Pass& pass) const;
  // The cache lines of one array that more than one thread writes in a pass of so many stages.
  Index shared_cache_lines(Index depth) const;
  double working_set_bytes() const;

 private:
  cpu::SlabShape slab_shape(Index depth) const;
  std::vector<Share> slabs(Index depth) const;
  void sweep_directly(const Stage& stage, Work& work) const;
  void sweep_in_bands(const Pass& pass, Work& work) const;
  void sweep_in_slabs(const Pass& pass, Work& work) const;
  void write_elsewhere(double points, bool may_stream, Work& work) const;
  double bytes_of_all(double points) const { return points * arrays_.count * arrays_.element; }

  Arrays arrays_;
  Order order_;
  ExecutionSettings execution_;
  Index cache_;
  Tiling tiling_;
  Index array_bytes_ = 0;
  std::vector<Share> parts_;
};

}  // namespace gridsolve
