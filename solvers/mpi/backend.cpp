#include "solvers/mpi/backend.hpp"

#include <mutex>

#include "solvers/errors.hpp"
#include "solvers/mpi/packet.hpp"
#include "solvers/mpi/part.hpp"
#include "solvers/multigrid/solve.hpp"
#include "solvers/multigrid/steps.hpp"

namespace gridsolve::mpi {
namespace {

// What rank 0 tells all the others.
enum class Verb {
  kMake,
  kRun,
  kUndo,
  kInspect,
  kClock,
  kDescribe,
  kOpenField,
  kMultigrid,
  kProceed,
  kStop,
  kDismiss
};

// What it asks of one rank while the field is open. An empty area closes it.
struct Request {
  Rect area;
  bool writes = false;
};

// Keeps input and output out of the counters, which are about solving.
class Uncounted {
 public:
  Uncounted() = default;
  Uncounted(const Uncounted&) = delete;
  Uncounted& operator=(const Uncounted&) = delete;
  ~Uncounted() { traffic() = before_; }

 private:
  Traffic before_ = traffic();
};

void announce(Verb verb, const auto&... arguments) { Packet::of(verb, arguments...).broadcast(); }

class Leader final : public Backend, public multigrid::Collective {
 public:
  Leader(const System& system, const BackendPlan& plan) : system_(system), part_(system, plan) {}

  std::vector<double> run(const Pass& pass) override {
    order(Verb::kRun, pass);
    return part_.run(pass);
  }

  int passes_in_flight() const override { return part_.passes_in_flight(); }

  void undo() override {
    order(Verb::kUndo);
    part_.undo();
  }

  multigrid::Totals inspect(const Topology& topology, Rect area) override {
    order(Verb::kInspect, area);
    return part_.inspect(topology, area);
  }

  // Between iterations the other ranks follow orders again, so that the monitor can write a checkpoint.
  void solve(const SolverSettings& settings, const Monitor& monitor, Outcome& outcome) override {
    order(Verb::kMultigrid, settings, outcome.iterations, outcome.history);
    const auto proceed = [&](const Outcome& so_far, std::optional<double> remaining) {
      const bool goes_on = !monitor.proceed || monitor.proceed(so_far, remaining);
      order(goes_on ? Verb::kProceed : Verb::kStop);
      return goes_on;
    };
    multigrid::solve(system_, part_, settings, {proceed, monitor.warn, monitor.require_memory}, outcome);
  }

  void read(Rect area, double* values) const override {
    for_each_owner(area, [&](int rank, Rect piece, std::span<double> dense) {
      if (rank == 0) {
        part_.read(piece, dense.data());
      } else {
        ask(rank, {piece}, dense);
      }
      copy_part(piece, piece, dense.data(), area, values);
    });
  }

  void write(Rect area, const double* values) override {
    for_each_owner(area, [&](int rank, Rect piece, std::span<double> dense) {
      copy_part(piece, area, values, piece, dense.data());
      if (rank == 0) return part_.write(piece, dense.data());
      ask(rank, {piece, true}, dense);
    });
  }

  double clock() override {
    order(Verb::kClock);
    return part_.clock();
  }

  Magnitudes magnitudes() const override { return part_.magnitudes(); }
  ExecutionSettings execution() const override { return part_.execution(); }

  void describe(Facts& machine, Facts& counters) const override {
    order(Verb::kDescribe);
    part_.describe(machine, counters);
  }

  static void order(Verb verb, const auto&... arguments) {
    if (std::exchange(field_open_, false)) {
      for (int rank = 1; rank < world().size; ++rank) ask(rank, {});
    }
    announce(verb, arguments...);
  }

 private:
  static void ask(int rank, const Request& request, std::span<double> values = {}) {
    const std::lock_guard lock(talking_);
    const Uncounted uncounted;
    send(rank, Tag::kRequest, std::span(&request, 1));
    if (request.writes) return send<double>(rank, Tag::kValues, values);
    if (!request.area.empty()) receive(rank, Tag::kValues, values);
  }

  void for_each_owner(Rect area, auto visit) const {
    if (const std::lock_guard lock(talking_); !std::exchange(field_open_, true)) {
      announce(Verb::kOpenField);
      part_.settle();
    }
    static thread_local std::vector<double> dense;
    for (int rank = 0; rank < world().size; ++rank) {
      const Rect piece = intersect(area, part_.decomposition().owned(rank));
      if (piece.empty()) continue;
      dense.resize(piece.count());
      visit(rank, piece, std::span(dense));
    }
  }

  // These two belong to the conversation with the other ranks, which outlasts any one back end.
  static inline std::mutex talking_;
  static inline bool field_open_ = false;
  const System& system_;
  mutable Part part_;
};

void lend_field(Part& part) {
  part.settle();
  const Uncounted uncounted;
  std::vector<double> dense;
  for (Request request;;) {
    receive(0, Tag::kRequest, std::span(&request, 1));
    if (request.area.empty()) return;
    dense.resize(request.area.count());
    if (request.writes) {
      receive(0, Tag::kValues, std::span(dense));
      part.write(request.area, dense.data());
    } else {
      part.read(request.area, dense.data());
      send<double>(0, Tag::kValues, dense);
    }
  }
}

// Rank 0 may be busy with anything meanwhile.
Packet next_order() {
  const Uncounted uncounted;
  Packet order;
  order.broadcast();
  return order;
}

// Returns the verb that ended it.
Verb obey(const System& system, std::unique_ptr<Part>& part, const std::function<void()>& between_orders) {
  while (true) {
    if (between_orders) between_orders();
    Packet order = next_order();
    switch (const Verb verb = order.next<Verb>()) {
      case Verb::kMake:
        part.reset();
        part = std::make_unique<Part>(system, order.next<BackendPlan>());
        break;
      case Verb::kRun:
        part->run(order.next<Pass>());
        break;
      case Verb::kUndo:
        part->undo();
        break;
      case Verb::kInspect:
        part->inspect(system.topology(), order.next<Rect>());
        break;
      case Verb::kClock:
        part->clock();
        break;
      case Verb::kDescribe: {
        Facts unread;
        part->describe(unread, unread);
        break;
      }
      case Verb::kOpenField:
        lend_field(*part);
        break;
      case Verb::kMultigrid: {
        const auto settings = order.next<SolverSettings>();
        Outcome outcome{.iterations = order.next<Index>(), .history = order.next<std::vector<Check>>()};
        const auto proceed = [&](const auto&...) {
          return obey(system, part, between_orders) == Verb::kProceed;
        };
        multigrid::solve(system, *part, settings, {proceed}, outcome);
        break;
      }
      case Verb::kProceed:
      case Verb::kStop:
      case Verb::kDismiss:
        return verb;
    }
  }
}

}  // namespace

std::unique_ptr<Backend> make_backend(const System& system, const BackendPlan& plan) {
  if (world().size == 1) return gridsolve::make_backend(system, plan);
  Leader::order(Verb::kMake, plan);
  return std::make_unique<Leader>(system, plan);
}

void serve(const System& system, const std::function<void()>& between_orders) {
  std::unique_ptr<Part> part;  // outlives a failure, as messages may still be arriving in it
  report_failure_of([&] { obey(system, part, between_orders); });
  barrier();
}

void report_failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    report_failure(error.what(), true);
  } catch (const std::bad_alloc&) {
    report_failure("out of memory", false);
  } catch (const std::exception& error) {
    report_failure(error.what(), false);
  }
}

void dismiss() {
  if (world().size == 1) return;
  Leader::order(Verb::kDismiss);
  barrier();  // a late failure still comes out
}

}  // namespace gridsolve::mpi
