// The verbs that solvers are written over. A back end holds the system and the iterate, in one layout and
// precision, on one kind of hardware.
#pragma once

#include <memory>
#include <vector>

#include "solvers/facts.hpp"
#include "solvers/loaded_system.hpp"
#include "solvers/pass.hpp"

namespace gridsolve {

// Everything that a back end is made from, apart from the system.
struct BackendPlan {
  Precision precision = Precision::kFloat64;
  Relaxation relaxation = {};
  bool multigrid = false;
  ExecutionSettings execution = {};
};

namespace multigrid {
struct Executors;
struct Totals;
}  // namespace multigrid

class Backend {
 public:
  virtual ~Backend() = default;

  // Runs a pass of at most execution().fuse sweeps, and returns one total of term() for each of its checks.
  // Without checks it may return before the work is done.
  virtual std::vector<double> run(const Pass& pass) = 0;
  // The same, for a pass whose input outside pass.area is still on its way: arrive() waits for it and writes
  // it. The points of `inner` do not depend on it, so a back end may work on them first.
  virtual std::vector<double> run_overlapped(const Pass& pass, Rect /*inner*/,
                                             const std::function<void()>& arrive) {
    arrive();
    return run(pass);
  }
  // How many passes to run before waiting for their totals. All but the last are deferred, and only the
  // first may be undoable.
  virtual int passes_in_flight() const { return 1; }
  // Returns to the iterate from before the last undoable pass, which is one of the last passes_in_flight().
  virtual void undo() = 0;

  // Fills in what runs multigrid's steps on this system and iterate.
  virtual void provide(multigrid::Executors& executors);
  // Whether all of the levels then lie in this process's own memory.
  virtual bool holds_levels_on_host() const { return false; }
  // The totals of multigrid's Inspect step over `area`, by which any method is judged.
  virtual multigrid::Totals inspect(const Topology& topology, Rect area);

  // The iterate, as dense row-major rectangles. Several threads may read, or write apart, at once.
  virtual void read(Rect area, double* values) const = 0;
  virtual void write(Rect area, const double* values) = 0;

  // Seconds from some fixed moment to the end of all work asked for so far.
  virtual double clock() = 0;

  virtual Magnitudes magnitudes() const = 0;
  // The settings in force, with every automatic choice filled in.
  virtual ExecutionSettings execution() const = 0;
  // Adds what only this back end knows to /machine and /counters.
  virtual void describe(Facts& machine, Facts& counters) const = 0;
};

// A system's interior, unless the settings force the stored form.
inline std::optional<Interior> interior_for(const std::optional<Interior>& interior,
                                            const ExecutionSettings& execution) {
  return execution.stored_coefficients ? std::nullopt : interior;
}

inline std::optional<Interior> interior_for(const System& system, const BackendPlan& plan) {
  return interior_for(system.interior(), plan.execution);
}

// The system must outlive the back end.
std::unique_ptr<Backend> make_backend(const System& system, const BackendPlan& plan);

// The host memory that make_backend and a solve will take, in bytes. It allocates nothing.
double backend_bytes(const Topology& topology, const std::optional<Interior>& interior,
                     const BackendPlan& plan);

}  // namespace gridsolve
