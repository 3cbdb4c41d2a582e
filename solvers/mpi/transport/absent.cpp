// A build without MPI. There is only ever one rank, which has nobody to talk to.
#include "solvers/errors.hpp"
#include "solvers/mpi/world.hpp"

namespace gridsolve::mpi {
namespace {

[[noreturn]] void refuse() {
  throw MachineError(
      "this build has no MPI, so each rank would solve the whole problem; run it without mpirun, or rebuild "
      "with -DGRIDSOLVE_MPI=ON");
}

const World kAlone;

}  // namespace

const World& world() { return kAlone; }

void start() { refuse(); }
bool keep_first(int /*count*/) { refuse(); }
void finish() { refuse(); }
void abort(int /*status*/) { refuse(); }
void report_failure(const std::string& /*message*/, bool /*bad_input*/) { refuse(); }
void report_signal(int /*signal*/) { refuse(); }

struct Messages::Requests {};

Messages::Messages() = default;
Messages::~Messages() = default;
void Messages::send(int /*to*/, Tag /*tag*/, std::span<const std::byte> /*bytes*/) { refuse(); }
void Messages::receive(int /*from*/, Tag /*tag*/, std::span<std::byte> /*bytes*/) { refuse(); }
void Messages::wait() { refuse(); }

void broadcast(std::span<std::byte> /*bytes*/) { refuse(); }
void all_gather(std::span<const std::byte> /*own*/, std::span<std::byte> /*all*/) { refuse(); }

}  // namespace gridsolve::mpi
