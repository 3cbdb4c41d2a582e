// Runs passes on a team of threads, choosing the kernel and keeping the second array that some need.
#pragma once

#include "solvers/backend.hpp"
#include "solvers/cpu/kernels.hpp"

namespace gridsolve::cpu {

template <class T>
class Sweeper {
 public:
  // `execution` has nothing left open.
  Sweeper(Job<T> job, Order order, const ExecutionSettings& execution);

  // Whether run() will use its `spare` for this pass.
  bool needs_spare(const Pass& pass) const;

  struct Result {
    std::vector<double> totals;
    bool in_spare =
        false;  // the new iterate is in `spare`; after an undoable pass, `u` still holds the old one
  };
  // What Backend::run_overlapped is given.
  struct Overlap {
    Rect inner;
    std::function<void()> arrive;
  };
  Result run(const Pass& pass, T* u, T* spare, const std::optional<Overlap>& overlap = {});

  // Deferred passes wait for the last, so that Gauss-Seidel fills its pipeline of slabs once for them all.
  int passes_in_flight() const { return passes_in_flight_; }

  // To be called when anything else changes the iterate.
  void forget() { ahead_ = false; }

  std::vector<double> thread_seconds() const;

 private:
  // The pass is joined from passes of so many stages, each a trip through memory.
  Result run_now(const Pass& pass, std::span<const Index> depths, T* u, T* spare,
                 const std::optional<Overlap>& overlap);
  template <class Work>
  void on_team(Work work, bool shared = true);
  void run_directly(std::span<const Stage> stages, const T* in, T* out, std::optional<Rect> clip = {});
  void run_unfused_jacobi(std::span<const Stage> stages, T* u, T* spare);
  void run_in_bands(std::span<const Stage> stages, const T* in, T* out, Rect area);
  void run_in_slabs(std::span<const Stage> all, std::span<const Index> depths, T* u, Rect rows);
  void run_on_area(const Pass& pass, T* u, T* spare, const std::optional<Overlap>& overlap);
  Rect everywhere() const { return whole(job_.op.topology.extent()); }

  Job<T> job_;
  Order order_;
  bool fused_;
  int passes_in_flight_;
  Pass waiting_;
  std::vector<Index> waiting_depths_;
  std::vector<Rect> parts_;  // of blocks, one a worker
  std::vector<Worker<T>> workers_;
  // The spare holds the next Jacobi iterate, a by-product of measuring the residual.
  std::atomic<bool> ahead_ = false;
};

}  // namespace gridsolve::cpu
