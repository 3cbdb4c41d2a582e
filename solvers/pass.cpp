#include "solvers/pass.hpp"

namespace gridsolve {

Pass plan_pass(const Topology& topology, Order order, Index done, Index sweeps, Index check_every,
               Norm norm) {
  Pass pass{{}, norm};
  for (Index sweep = 1; sweep <= sweeps; ++sweep) {
    const bool checked = check_every > 0 && (done + sweep) % check_every == 0;
    const int check = checked && norm != Norm::kResidual ? pass.checks : Stage::kUnchecked;
    if (order == Order::kColoured) {
      for (int colour = 0; colour < Topology::kColours; ++colour) {
        if (topology.has_colour(colour)) pass.stages.push_back({true, colour, check});
      }
    } else {
      pass.stages.push_back({true, Stage::kEveryColour, check});
    }
    if (!checked) continue;
    if (norm == Norm::kResidual) pass.stages.push_back({false, Stage::kEveryColour, pass.checks});
    ++pass.checks;
    pass.undoable = pass.undoable || sweep < sweeps;
  }
  return pass;
}

void Ledger::record(const Pass& pass) {
  for (auto& [known, count] : entries) {
    if (known == pass) return void(++count);
  }
  entries.emplace_back(pass, 1);
}

}  // namespace gridsolve
