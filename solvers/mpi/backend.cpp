#include "solvers/mpi/backend.hpp"

#include <mutex>

#include "solvers/errors.hpp"
#include "solvers/mpi/packet.hpp"
#include "solvers/mpi/part.hpp"

namespace gridsolve::mpi {
namespace {

// What rank 0 tells all the others.
enum class Verb { kMake, kRun, kUndo, kClock, kDescribe, kOpenField, kDismiss };

// What it asks of one rank while the field is open. An empty area closes it.
struct Request {
  Rect area;
  bool writes = false;
};

void announce(Verb verb, const auto&... arguments) { Packet::of(verb, arguments...).broadcast(); }

class Leader final : public Backend {
 public:
  Leader(const System& system, const BackendPlan& plan) : part_(system, plan) {}

  std::vector<double> run(const Pass& pass) override {
    order(Verb::kRun, pass);
    return part_.run(pass);
  }

  void undo() override {
    order(Verb::kUndo);
    part_.undo();
  }

  void read(Rect area, double* values) const override {
    for_each_owner(area, [&](int rank, Rect piece, std::span<double> dense) {
      if (rank == 0) {
        part_.read(piece, dense.data());
      } else {
        const std::lock_guard lock(talking_);
        ask(rank, {piece});
        receive(rank, Tag::kValues, dense);
      }
      copy_part(piece, piece, dense.data(), area, values);
    });
  }

  void write(Rect area, const double* values) override {
    for_each_owner(area, [&](int rank, Rect piece, std::span<double> dense) {
      copy_part(piece, area, values, piece, dense.data());
      if (rank == 0) return part_.write(piece, dense.data());
      const std::lock_guard lock(talking_);
      ask(rank, {piece, true});
      send<double>(rank, Tag::kValues, dense);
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
  static void ask(int rank, const Request& request) { send(rank, Tag::kRequest, std::span(&request, 1)); }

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
  mutable Part part_;
};

void lend_field(Part& part) {
  part.settle();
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

void obey(const System& system, std::unique_ptr<Part>& part, const std::function<void()>& between_orders) {
  while (true) {
    if (between_orders) between_orders();
    Packet order;
    order.broadcast();
    switch (order.next<Verb>()) {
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
      case Verb::kDismiss:
        barrier();
        return;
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
