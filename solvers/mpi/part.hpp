// One rank's part of a back end that spans all ranks: an ordinary back end on a window, and the messages that
// keep its halo current. All ranks make the same calls in the same order, except that each reads and writes
// only its own points, in the coordinates of the whole grid.
#pragma once

#include <map>

#include "solvers/mpi/choices.hpp"
#include "solvers/mpi/exchange.hpp"
#include "solvers/mpi/pipeline.hpp"
#include "solvers/mpi/window_system.hpp"

namespace gridsolve::mpi {

class Part final : public Backend {
 public:
  Part(const System& system, const BackendPlan& plan);

  const Decomposition& decomposition() const { return spread_.decomposition; }
  // Finishes what is in flight. It must come between a pass and a read or write.
  void settle() { pipeline_.drain(); }

  std::vector<double> run(const Pass& pass) override;
  int passes_in_flight() const override;
  void undo() override;
  void provide(multigrid::Executors& executors) override;
  multigrid::Totals inspect(const Topology& topology, Rect area) override;
  void read(Rect area, double* values) const override { backend_->read(window_.to_window(area), values); }
  void write(Rect area, const double* values) override { backend_->write(window_.to_window(area), values); }
  double clock() override;
  Magnitudes magnitudes() const override { return backend_->magnitudes(); }
  ExecutionSettings execution() const override { return execution_; }
  void describe(Facts& machine, Facts& counters) const override;

 private:
  void start_exchange(Index depth);
  void finish_exchange();
  void exchange(Index depth);
  std::vector<double> run_behind_halo(Pass pass);
  std::vector<double> run_in_pipeline(Pass pass);

  Spread spread_;
  Window window_;
  WindowSystem system_;
  Order order_;
  std::unique_ptr<Backend> backend_;
  ExecutionSettings execution_;
  std::map<Index, Route> routes_;  // by depth
  Exchange<double> halo_;
  Pipeline pipeline_;
  std::vector<double> totals_;  // this rank's, of the deferred passes
};

}  // namespace gridsolve::mpi
