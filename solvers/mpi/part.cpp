#include "solvers/mpi/part.hpp"

#include <sys/resource.h>

#include "solvers/mpi/executor.hpp"
#include "solvers/skew.hpp"

namespace gridsolve::mpi {
namespace {

// Joined in the order of the ranks, so that every rank and every run gets the same bits.
std::vector<double> over_all_ranks(Norm norm, const std::vector<double>& own) {
  std::vector<double> totals(own.size());
  if (own.empty()) return totals;
  const std::vector<double> all = all_gather(own);
  for (std::size_t i = 0; i < all.size(); ++i)
    totals[i % own.size()] = combine(norm, totals[i % own.size()], all[i]);
  return totals;
}

}  // namespace

Part::Part(const System& system, const BackendPlan& plan)
    : spread_(choose_spread(system.topology(), plan, world().size)),
      window_(spread_.decomposition, world().rank, spread_.halo),
      system_(system, window_),
      order_(plan.relaxation.order),
      backend_(make_backend(system_, plan_for_rank(plan, spread_))),
      execution_(backend_->execution()),
      pipeline_(system.topology(), window_, *backend_) {
  execution_.fuse = std::min(spread_.fuse, std::ranges::min(from_each(execution_.fuse.value_or(1))));
  traffic() = {};
}

std::vector<double> Part::run(const Pass& pass) {
  const bool in_order = order_ == Order::kLexicographic && pass.stages.front().updates;
  std::ranges::copy(in_order ? run_in_pipeline(pass) : run_behind_halo(pass), std::back_inserter(totals_));
  return pass.deferred ? std::vector<double>{} : over_all_ranks(pass.norm, std::exchange(totals_, {}));
}

// Waiting for totals empties Gauss-Seidel's pipeline, and filling it again takes a pass for each further
// rank.
int Part::passes_in_flight() const {
  constexpr int kPassesAFill = 16;
  return order_ == Order::kLexicographic && execution_.fuse > 1 ? kPassesAFill * (world().size - 1) : 1;
}

void Part::undo() {
  settle();
  backend_->undo();
}

void Part::start_exchange(Index depth) {
  settle();
  const auto has = [&](int rank) { return decomposition().owned(rank); };
  const auto wants = [&](int rank) { return decomposition().surroundings(rank, depth); };
  halo_.start(routes_.try_emplace(depth, has, wants).first->second,
              [&](Rect area, double* values) { read(area, values); });
}

void Part::finish_exchange() {
  halo_.finish([&](Rect area, const double* values) { write(area, values); });
}

void Part::exchange(Index depth) {
  start_exchange(depth);
  finish_exchange();
}

std::vector<double> Part::run_behind_halo(Pass pass) {
  const Index reach = Skew(decomposition().topology(), pass.stages).reach();
  start_exchange(reach);
  // A seam's colours mean nothing to a window that lies away from it.
  std::erase_if(pass.stages, [&](const Stage& stage) {
    return stage.colour != Stage::kEveryColour && !window_.topology().has_colour(stage.colour);
  });
  pass.area = window_.owned;
  // Working on the frame apart repeats some work along it, which only a large interior makes up for.
  const Rect inner = decomposition().interior(world().rank, reach);
  if (2 * inner.count() > window_.owned.count()) {
    return backend_->run_overlapped(pass, window_.to_window(inner), [&] { finish_exchange(); });
  }
  finish_exchange();
  return backend_->run(pass);
}

std::vector<double> Part::run_in_pipeline(Pass pass) {
  // Without fusing, the pipeline takes one stage at a time.
  if (execution_.fuse == 1 && pass.stages.size() > 1) {
    run_in_pipeline({{pass.stages.front()}});
    return run_behind_halo(residual_pass());
  }
  if (pass.undoable || !pipeline_.flowing()) exchange(1);
  return pipeline_.run(std::move(pass));
}

void Part::provide(multigrid::Executors& executors) {
  backend_->provide(executors);
  const Index first_row = window_.to_grid(window_.owned).y0 - window_.owned.y0;
  executors = spread_executors(std::move(executors),
                               {decomposition(), first_row, [this](Index depth) { start_exchange(depth); },
                                [this] { finish_exchange(); }});
}

multigrid::Totals Part::inspect(const Topology& /*topology*/, Rect area) {
  exchange(1);
  const Rect own = intersect(area, decomposition().owned(world().rank));
  return mpi::over_all_ranks(own.empty() ? multigrid::Totals{}
                                         : backend_->inspect(window_.topology(), window_.to_window(own)));
}

double Part::clock() {
  settle();
  backend_->clock();
  barrier();
  return backend_->clock();
}

void Part::describe(Facts& machine, Facts& counters) const {
  backend_->describe(machine, counters);
  Index messages = 0, bytes = 0;
  std::vector<double> waiting;
  for (const Traffic& each : from_each(traffic())) {
    messages += each.messages;
    bytes += each.bytes;
    waiting.push_back(each.seconds_waiting);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  counters["peak_memory_bytes_per_rank"] = from_each(1024.0 * usage.ru_maxrss);
  const Extent ranks = decomposition().ranks();
  machine["ranks"] = ranks.count();
  machine["rank_grid"] = std::to_string(ranks.nx) + "x" + std::to_string(ranks.ny);
  counters["mpi_messages"] = messages;
  counters["mpi_bytes"] = bytes;
  counters["mpi_seconds_waiting"] = std::ranges::max(waiting);
  counters["mpi_seconds_waiting_per_rank"] = waiting;
}

}  // namespace gridsolve::mpi
