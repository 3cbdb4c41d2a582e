// Renews a window's halo from the ranks that own it.
#pragma once

#include <functional>
#include <map>

#include "solvers/mpi/decomposition.hpp"
#include "solvers/mpi/world.hpp"
#include "solvers/system.hpp"

namespace gridsolve::mpi {

// Copies a dense row-major array into a rectangle of a field.
using FieldWriter = std::function<void(Rect, const double*)>;

// One message to and from each rank within reach, corners included, however narrow the ranks between are.
class Halo {
 public:
  Halo(const Decomposition& decomposition, const Window& window)
      : decomposition_(decomposition), window_(window) {}

  // Both take rectangles of the window.
  void start(Index depth, const FieldReader& read);
  void finish(const FieldWriter& write);

 private:
  struct Parcel {
    int rank;
    std::vector<Rect> pieces = {};
    Index first = 0, points = 0;  // its place in the buffer
  };
  struct Route {
    std::vector<Parcel> outgoing, incoming;
    Index points = 0;
  };

  Route plan(Index depth) const;

  Decomposition decomposition_;
  Window window_;
  std::map<Index, Route> routes_;  // by depth
  const Route* under_way_ = nullptr;
  std::vector<double> buffer_;
  Messages messages_;
};

}  // namespace gridsolve::mpi
