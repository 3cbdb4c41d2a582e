#include "solvers/mpi/halo.hpp"

#include <utility>

namespace gridsolve::mpi {

Halo::Route Halo::plan(Index depth) const {
  Route route;
  const auto add = [&](std::vector<Parcel>& parcels, int rank, int owner, int reader) {
    Parcel parcel{.rank = rank, .first = route.points};
    for (const Rect& wanted : decomposition_.surroundings(reader, depth)) {
      const Rect piece = intersect(wanted, decomposition_.owned(owner));
      if (!piece.empty()) parcel.pieces.push_back(window_.to_window(piece));
      parcel.points += piece.count();
    }
    route.points += parcel.points;
    if (parcel.points > 0) parcels.push_back(parcel);
  };
  for (int other = 0, self = world().rank; other < decomposition_.size(); ++other) {
    if (other == self) continue;
    add(route.outgoing, other, self, other);
    add(route.incoming, other, other, self);
  }
  return route;
}

void Halo::start(Index depth, const FieldReader& read) {
  if (!routes_.contains(depth)) routes_[depth] = plan(depth);
  under_way_ = &routes_[depth];
  buffer_.resize(greater(std::ssize(buffer_), under_way_->points));
  const auto bytes_of = [&](const Parcel& parcel) {
    return as_writable_bytes(std::span(buffer_).subspan(parcel.first, parcel.points));
  };
  for (const Parcel& parcel : under_way_->incoming)
    messages_.receive(parcel.rank, Tag::kHalo, bytes_of(parcel));
  for (const Parcel& parcel : under_way_->outgoing) {
    double* next = buffer_.data() + parcel.first;
    for (const Rect& piece : parcel.pieces) read(piece, std::exchange(next, next + piece.count()));
    messages_.send(parcel.rank, Tag::kHalo, bytes_of(parcel));
  }
}

void Halo::finish(const FieldWriter& write) {
  messages_.wait();
  for (const Parcel& parcel : under_way_->incoming) {
    const double* next = buffer_.data() + parcel.first;
    for (const Rect& piece : parcel.pieces) write(piece, std::exchange(next, next + piece.count()));
  }
}

}  // namespace gridsolve::mpi
