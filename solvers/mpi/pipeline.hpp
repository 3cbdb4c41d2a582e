// Gauss-Seidel in the serial loop's order, across ranks that own whole rows.
// Each stage of a pass runs one row lower than the last, so a rank needs the rank below before its lower
// half, and the rank above only before the upper half of its next pass. Once the pipeline is full, every rank
// is busy, one pass behind the rank below.
#pragma once

#include "solvers/backend.hpp"
#include "solvers/mpi/decomposition.hpp"
#include "solvers/mpi/world.hpp"

namespace gridsolve::mpi {

class Pipeline {
 public:
  // A rank must own at least twice as many rows as a pass has stages.
  Pipeline(const Topology& grid, const Window& window, Backend& backend)
      : grid_(grid), window_(window), backend_(backend) {}

  // Whether passes are under way. If not, the halo must be renewed before the next.
  bool flowing() const { return owed_ > 0; }

  // Returns this rank's totals.
  std::vector<double> run(Pass pass);

  // Takes in the rows that the rank above has finished for this one, after which all owned rows are current.
  void drain();

 private:
  struct Outbox {
    std::vector<double> values;
    Messages messages;
  };

  // These take rows of the window.
  void send_rows(Index begin, Index end, int to, Tag tag);
  void receive_rows(Index begin, Index end, int from, Tag tag);
  void collect_from_above();

  Topology grid_;
  Window window_;
  Backend& backend_;
  Index owed_ = 0;  // the stages of the last pass, while its rows are still with the rank above
  Outbox upward_, downward_;
  std::vector<double> inbox_;
};

}  // namespace gridsolve::mpi
