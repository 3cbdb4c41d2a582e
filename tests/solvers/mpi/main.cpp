#include <gtest/gtest.h>

#include "solvers/mpi/packet.hpp"
#include "tests/solvers/mpi/followers.hpp"

namespace gridsolve::mpi {
namespace {

// None ends the program.
std::optional<Recipe> share(const std::optional<Recipe>& recipe = {}) {
  Packet packet = Packet::of(recipe);
  packet.broadcast();
  return packet.next<std::optional<Recipe>>();
}

}  // namespace

Followers::Followers(const Recipe& recipe) { share(recipe); }

}  // namespace gridsolve::mpi

int main(int count, char** arguments) {
  using namespace gridsolve;
  testing::InitGoogleTest(&count, arguments);
  mpi::start();
  int status = 0;
  if (mpi::world().rank == 0) {
    status = RUN_ALL_TESTS();
    mpi::share();
  } else {
    while (const auto recipe = mpi::share()) {
      mpi::serve(reference::RandomSystem(recipe->topology, recipe->form, recipe->seed));
    }
  }
  mpi::finish();
  return status;
}
