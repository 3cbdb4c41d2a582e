// MPI's default error handler ends the job, so no call here has a status to check.
#include <fmt/core.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <exception>

#include "solvers/errors.hpp"
#include "solvers/mpi/world.hpp"

namespace gridsolve::mpi {
namespace {

// What a rank tells rank 0 unasked.
struct Notice {
  int signal = 0;  // 0: the rank has failed
  bool bad_input = false;
  char message[2048] = {};
};

MPI_Comm working = MPI_COMM_WORLD;
World the_world;
Notice notice;
MPI_Request listening = MPI_REQUEST_NULL;
std::exception_ptr failure;

constexpr int kNoticeTag = static_cast<int>(Tag::kNotice);

void listen() {
  MPI_Irecv(&notice, sizeof notice, MPI_BYTE, MPI_ANY_SOURCE, kNoticeTag, MPI_COMM_WORLD, &listening);
}

void heed(int rank) {
  if (notice.signal != 0) {
    std::raise(notice.signal);
    listen();
  } else if (notice.bad_input) {
    failure = std::make_exception_ptr(InputError(notice.message));
  } else {
    failure = std::make_exception_ptr(MachineError(fmt::format("rank {}: {}", rank, notice.message)));
  }
}

void await(MPI_Request request) {
  const double start = MPI_Wtime();
  while (request != MPI_REQUEST_NULL && !failure) {
    MPI_Request either[] = {listening, request};
    int which = 0;
    MPI_Status status;
    MPI_Waitany(2, either, &which, &status);
    listening = either[0], request = either[1];
    if (which == 0) heed(status.MPI_SOURCE);
  }
  traffic().seconds_waiting += MPI_Wtime() - start;
  if (failure) std::rethrow_exception(failure);
}

int counted(std::size_t bytes) {
  if (bytes > INT_MAX) throw MachineError("a message between ranks would pass MPI's limit of 2 GiB");
  return static_cast<int>(bytes);
}

void tally(std::size_t bytes) {
  traffic().messages += 1;
  traffic().bytes += static_cast<std::int64_t>(bytes);
}

void survey() {
  MPI_Comm_rank(working, &the_world.rank);
  MPI_Comm_size(working, &the_world.size);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(working, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &the_world.rank_on_node);
  MPI_Comm_size(node, &the_world.ranks_on_node);
  cpu_set_t cores{};
  // OpenMP may already have pinned each thread to a core of its own.
#pragma omp parallel
  {
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
#pragma omp critical(gridsolve_cores)
    CPU_OR(&cores, &cores, &own);
  }
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node);
  the_world.cores_on_node = CPU_COUNT(&cores);
  MPI_Comm_free(&node);
}

}  // namespace

const World& world() { return the_world; }

void start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED) throw MachineError("this MPI library does not allow threads");
  survey();
  if (the_world.rank == 0) listen();
}

bool keep_first(int count) {
  if (count == the_world.size) return true;
  barrier();  // splitting blocks, so a failure must come out first
  const bool kept = the_world.rank < count;
  MPI_Comm_split(working, kept ? 0 : MPI_UNDEFINED, 0, &working);
  if (kept) survey();
  return kept;
}

void finish() {
  if (listening != MPI_REQUEST_NULL) {
    MPI_Cancel(&listening);
    MPI_Wait(&listening, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}

void abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  _exit(status);
}

void report_failure(const std::string& message, bool bad_input) {
  Notice own{0, bad_input};
  message.copy(own.message, sizeof own.message - 1);
  MPI_Ssend(&own, sizeof own, MPI_BYTE, 0, kNoticeTag, MPI_COMM_WORLD);
  while (true) pause();
}

void report_signal(int signal) {
  const Notice own{signal};
  MPI_Send(&own, sizeof own.signal, MPI_BYTE, 0, kNoticeTag, MPI_COMM_WORLD);
}

struct Messages::Requests : std::vector<MPI_Request> {};

Messages::Messages() : requests_(std::make_unique<Requests>()) {}
Messages::~Messages() = default;

void Messages::send(int to, Tag tag, std::span<const std::byte> bytes) {
  MPI_Isend(bytes.data(), counted(bytes.size()), MPI_BYTE, to, static_cast<int>(tag), working,
            &requests_->emplace_back());
  tally(bytes.size());
}

void Messages::receive(int from, Tag tag, std::span<std::byte> bytes) {
  MPI_Irecv(bytes.data(), counted(bytes.size()), MPI_BYTE, from, static_cast<int>(tag), working,
            &requests_->emplace_back());
}

void Messages::wait() {
  for (MPI_Request request : *requests_) await(request);
  requests_->clear();
}

void broadcast(std::span<std::byte> bytes) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(bytes.data(), counted(bytes.size()), MPI_BYTE, 0, working, &request);
  await(request);
}

void all_gather(std::span<const std::byte> own, std::span<std::byte> all) {
  const int size = counted(own.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(own.data(), size, MPI_BYTE, all.data(), size, MPI_BYTE, working, &request);
  await(request);
}

}  // namespace gridsolve::mpi
