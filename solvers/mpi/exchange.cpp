#include "solvers/mpi/exchange.hpp"

namespace gridsolve::mpi {

Route::Route(const std::function<Rect(int)>& has, const std::function<std::vector<Rect>(int)>& wants) {
  const auto add = [&](std::vector<Parcel>& parcels, int rank, int from, int to) {
    Parcel parcel{.rank = rank, .first = points};
    for (const Rect& wanted : wants(to)) {
      const Rect piece = intersect(wanted, has(from));
      if (!piece.empty()) parcel.pieces.push_back(piece);
      parcel.points += piece.count();
    }
    points += parcel.points;
    if (parcel.points > 0) parcels.push_back(parcel);
  };
  for (int other = 0, self = world().rank; other < world().size; ++other) {
    if (other == self) continue;
    add(outgoing, other, self, other);
    add(incoming, other, other, self);
  }
}

}  // namespace gridsolve::mpi
