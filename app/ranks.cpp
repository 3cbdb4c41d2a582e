#include "app/ranks.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>

#include "app/console.hpp"
#include "app/signals.hpp"
#include "solvers/cuda/backend.hpp"
#include "solvers/discrete/discretisation.hpp"
#include "solvers/errors.hpp"
#include "solvers/mpi/backend.hpp"
#include "solvers/mpi/choices.hpp"
#include "solvers/mpi/packet.hpp"
#include "solvers/spool.hpp"

namespace gridsolve {
namespace {

using mpi::world;

constexpr Index kSpoolBytesOfARank = 4 << 20;

struct Launch {
  long rank = 0, size = 1;
};

// Asking MPI itself would cost every plain run its start-up.
Launch launch() {
  constexpr std::pair<const char*, const char*> kLaunchers[] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}};
  for (const auto& [rank_name, size_name] : kLaunchers) {
    const char *rank = std::getenv(rank_name), *size = std::getenv(size_name);
    if (rank != nullptr && size != nullptr)
      return {std::strtol(rank, nullptr, 10), std::strtol(size, nullptr, 10)};
  }
  return {};
}

bool started = false, enlisted = false;

void pack(const Node& node, mpi::Packet& packet) {
  packet.put(node.kind, node.text, node.key, node.place, node.children.size());
  for (const Node& child : node.children) pack(child, packet);
}

Node unpack(mpi::Packet& packet) {
  Node node{packet.next<Node::Kind>(),
            packet.next<std::string>(),
            {},
            packet.next<std::string>(),
            packet.next<std::string>()};
  node.children.resize(packet.next<std::size_t>());
  for (Node& child : node.children) child = unpack(packet);
  return node;
}

// Rank 0's config, with the places that messages name. An empty one means that there is no work.
Node share(const Node& config = {}) {
  mpi::Packet packet;
  pack(config, packet);
  packet.broadcast();
  return unpack(packet);
}

// Only rank 0's would be obeyed.
bool same_command_everywhere(std::span<char*> arguments) {
  std::string words;
  for (const char* word : arguments.subspan(1)) words += std::string(word) + '\0';
  const std::vector<std::size_t> hashes = mpi::from_each(std::hash<std::string>{}(words));
  return std::ranges::count(hashes, hashes.front()) == std::ssize(hashes);
}

int usable_ranks(const Config& config) {
  return mpi::usable_ranks(outline_of(config.problem).topology, outline_plan(config), world().size);
}

// What each working rank does before it takes any memory.
void prepare(const Config& config, bool transposes) {
  if (const auto threads = config.execution.threads) {
    omp_set_num_threads(*threads);
  } else if (started && std::getenv("OMP_NUM_THREADS") == nullptr) {
    omp_set_num_threads(std::clamp(world().cores_on_node / world().ranks_on_node, 1, omp_get_max_threads()));
  }
  if (started && config.execution.backend == BackendKind::kCuda) cuda::choose_device(world().rank_on_node);
  if (const auto shortage = memory_shortage(bytes_needed(config, transposes))) throw MachineError(*shortage);
  if (world().size > 1) mpi::barrier();  // nobody allocates while a neighbour is still looking
}

void follow() {
  catch_stop_signals();
  Node tree = share();
  if (tree.kind == Node::kEmpty) return;
  Config config = read_config(std::move(tree));
  if (!mpi::keep_first(usable_ranks(config))) return;
  prepare(config, false);
  config.problem.exact.reset();  // rank 0 alone works out the results
  bool reported = false;
  mpi::serve(Discretisation(config.problem), [&] {
    if (stop_signal() != 0 && !std::exchange(reported, true)) mpi::report_signal(stop_signal());
  });
}

}  // namespace

bool join_ranks(std::span<char*> arguments) {
  const Launch launched = launch();
  if (launched.size <= 1) return true;
  try {
    mpi::start();
    if (world().size != launched.size) {
      throw MachineError(
          fmt::format("{} ranks were started, but MPI sees {}; use the launcher of the MPI library "
                      "that gridsolve was built with",
                      launched.size, world().size));
    }
    if (!same_command_everywhere(arguments)) {
      throw InputError("the ranks were given different arguments, but they solve one problem together");
    }
  } catch (const std::runtime_error&) {
    // Every rank meets these faults, and one message is enough.
    if (world().size > 1) mpi::finish();
    if (launched.rank == 0) throw;
    return false;
  }
  started = true;
  spool_memory() = kSpoolBytesOfARank;
  if (world().rank == 0) return true;
  mpi::report_failure_of(follow);
  mpi::finish();
  return false;
}

void enlist_ranks(const Job& job) {
  const Config& config = job.config;
  if (started) {
    if (job.options.tune)
      throw InputError("--tune times one process; tune a grid of one rank's size without mpirun");
    enlisted = true;
    share(config.resolved);
    const int launched = world().size, usable = usable_ranks(config);
    mpi::keep_first(usable);
    if (usable < launched)
      print_warning(fmt::format("the grid has work for only {} of the {} ranks", usable, launched));
  }
  prepare(config, job.transposes());
}

void release_ranks() {
  if (!started) return;
  if (enlisted) {
    mpi::dismiss();
  } else {
    share();
  }
  mpi::finish();
}

int abandon_ranks(int status) {
  // Ranks that are at work may be waiting for anything.
  if (enlisted) mpi::abort(status);
  release_ranks();
  return status;
}

}  // namespace gridsolve
