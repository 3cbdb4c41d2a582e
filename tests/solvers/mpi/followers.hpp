// Tests run on rank 0. The other ranks wait to be told which system to serve.
#pragma once

#include <optional>

#include "solvers/mpi/backend.hpp"
#include "solvers/reference/random_system.hpp"

namespace gridsolve::mpi {

struct Recipe {
  Topology topology;
  Form form;
  std::uint64_t seed;
};

// While it lives, the other ranks serve the RandomSystem of that recipe.
class Followers {
 public:
  explicit Followers(const Recipe& recipe);
  Followers(const Followers&) = delete;
  Followers& operator=(const Followers&) = delete;
  ~Followers() { dismiss(); }
};

}  // namespace gridsolve::mpi
