#include <gtest/gtest.h>
#include <omp.h>

#include "solvers/discrete/discretisation.hpp"
#include "solvers/mpi/packet.hpp"
#include "solvers/reference/random_system.hpp"
#include "tests/solvers/mpi/followers.hpp"
#include "tests/support/problems/problems.hpp"

namespace gridsolve::mpi {
namespace {

enum class Kind { kNone, kRandom, kNamed };

// The system of rank 0's recipe, on every rank.
std::unique_ptr<System> share(Packet recipe = {}) {
  recipe.broadcast();
  const Kind kind = recipe.next<Kind>();
  if (kind == Kind::kNone) return nullptr;
  if (kind == Kind::kRandom) {
    return std::make_unique<reference::RandomSystem>(
        reference::RandomSystem{recipe.next<Topology>(), recipe.next<Form>(), recipe.next<std::uint64_t>()});
  }
  const auto name = recipe.next<std::string>();
  return std::make_unique<Discretisation>(problem_named(name, recipe.next<Extent>()));
}

}  // namespace

Followers::Followers(Topology topology, Form form, std::uint64_t seed)
    : system_(share(Packet::of(Kind::kRandom, topology, form, seed))) {}

Followers::Followers(const std::string& problem, Extent size)
    : system_(share(Packet::of(Kind::kNamed, problem, size))) {}

}  // namespace gridsolve::mpi

int main(int count, char** arguments) {
  using namespace gridsolve::mpi;
  testing::InitGoogleTest(&count, arguments);
  start();
  omp_set_num_threads(1);
  int status = 0;
  if (world().rank == 0) {
    status = RUN_ALL_TESTS();
    share(Packet::of(Kind::kNone));
  } else {
    while (const auto system = share()) serve(*system);
  }
  finish();
  return status;
}
