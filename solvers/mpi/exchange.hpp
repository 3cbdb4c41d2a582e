// Brings each rank the points that it wants from the ranks that have them.
#pragma once

#include <functional>
#include <utility>

#include "layouts/geometry.hpp"
#include "solvers/mpi/world.hpp"

namespace gridsolve::mpi {

// This rank's share of an exchange: at most one message to and from each other rank, however far away.
struct Route {
  struct Parcel {
    int rank;
    std::vector<Rect> pieces = {};
    Index first = 0, points = 0;  // its place in the buffer
  };

  Route(const std::function<Rect(int rank)>& has, const std::function<std::vector<Rect>(int rank)>& wants);

  std::vector<Parcel> outgoing, incoming;
  Index points = 0;
};

// read(area, values) and write(area, values) copy to and from dense row-major arrays of V.
template <class V>
class Exchange {
 public:
  void start(const Route& route, auto read) {
    route_ = &route;
    buffer_.resize(greater(std::ssize(buffer_), route.points));
    for (const Route::Parcel& parcel : route.incoming)
      messages_.receive(parcel.rank, Tag::kExchange, bytes_of(parcel));
    for (const Route::Parcel& parcel : route.outgoing) {
      for_each_piece(parcel, read);
      messages_.send(parcel.rank, Tag::kExchange, bytes_of(parcel));
    }
  }

  void finish(auto write) {
    messages_.wait();
    for (const Route::Parcel& parcel : route_->incoming) for_each_piece(parcel, write);
  }

 private:
  std::span<std::byte> bytes_of(const Route::Parcel& parcel) {
    return as_writable_bytes(std::span(buffer_).subspan(parcel.first, parcel.points));
  }

  void for_each_piece(const Route::Parcel& parcel, auto copy) {
    V* next = buffer_.data() + parcel.first;
    for (const Rect& piece : parcel.pieces) copy(piece, std::exchange(next, next + piece.count()));
  }

  const Route* route_ = nullptr;
  std::vector<V> buffer_;
  Messages messages_;
};

}  // namespace gridsolve::mpi
