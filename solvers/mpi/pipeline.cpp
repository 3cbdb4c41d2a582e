#include "solvers/mpi/pipeline.hpp"

namespace gridsolve::mpi {

std::vector<double> Pipeline::run(Pass pass) {
  const int rank = world().rank, top = world().size - 1;
  const Rect owned = window_.owned;
  const Index depth = std::ssize(pass.stages), middle = owned.y0 + owned.height() / 2;
  // On a ring the last row sees the first row of the same sweep.
  const bool ring = grid_.y.periodic && top > 0;

  if (rank > 0) receive_rows(owned.y0 - depth, owned.y0, rank - 1, Tag::kUpward);
  pass.area = {owned.x0, owned.y0, owned.x1, middle};
  std::vector<double> totals = backend_.run(pass);
  if (rank > 0) send_rows(owned.y0 + 1 - depth, owned.y0 + 1, rank - 1, Tag::kDownward);
  if (ring && rank == 0) send_rows(0, 1, top, Tag::kDownward);

  collect_from_above();
  if (ring && rank == top) receive_rows(0, 1, 0, Tag::kDownward);
  pass.area = {owned.x0, middle, owned.x1, owned.y1};
  pass.undoable = false;  // the lower half has kept the old iterate
  const std::vector<double> upper = backend_.run(pass);
  if (rank < top) send_rows(owned.y1 - depth, owned.y1, rank + 1, Tag::kUpward);
  owed_ = depth;

  for (int i = 0; i < pass.checks; ++i) totals[i] = combine(pass.norm, totals[i], upper[i]);
  if (grid_.y.periodic) drain();
  return totals;
}

void Pipeline::drain() {
  collect_from_above();
  upward_.messages.wait();
  downward_.messages.wait();
}

void Pipeline::collect_from_above() {
  const Index end = window_.owned.y1 + 1, above = world().rank + 1;
  if (flowing() && above < world().size) receive_rows(end - owed_, end, above, Tag::kDownward);
  owed_ = 0;
}

void Pipeline::send_rows(Index begin, Index end, int to, Tag tag) {
  const Rect rows{0, begin, grid_.x.size, end};
  Outbox& outbox = tag == Tag::kUpward ? upward_ : downward_;
  outbox.messages.wait();
  outbox.values.resize(rows.count());
  backend_.read(rows, outbox.values.data());
  outbox.messages.send(to, tag, as_bytes(std::span(outbox.values)));
}

void Pipeline::receive_rows(Index begin, Index end, int from, Tag tag) {
  const Rect rows{0, begin, grid_.x.size, end};
  inbox_.resize(rows.count());
  receive(from, tag, std::span(inbox_));
  backend_.write(rows, inbox_.data());
}

}  // namespace gridsolve::mpi
