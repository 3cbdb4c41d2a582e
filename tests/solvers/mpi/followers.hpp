// Tests run on rank 0. The other ranks wait to be told which system to serve.
#pragma once

#include <string>

#include "solvers/mpi/backend.hpp"
#include "solvers/stencil.hpp"

namespace gridsolve::mpi {

// While it lives, every rank has the same system and the others serve it.
class Followers {
 public:
  // A RandomSystem.
  Followers(Topology topology, Form form, std::uint64_t seed);
  // One of multigrid's test problems.
  Followers(const std::string& problem, Extent size);
  Followers(const Followers&) = delete;
  Followers& operator=(const Followers&) = delete;
  ~Followers() { dismiss(); }

  const System& system() const { return *system_; }

 private:
  std::unique_ptr<System> system_;
};

inline std::vector<double> field_of(const Backend& backend, const System& system) {
  const Rect all = whole(system.topology().extent());
  std::vector<double> u(all.count());
  backend.read(all, u.data());
  return u;
}

}  // namespace gridsolve::mpi
