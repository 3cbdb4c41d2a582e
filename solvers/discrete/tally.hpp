// Sums over the grid that come out the same on any number of threads.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "solvers/discrete/run_map.hpp"
#include "solvers/system.hpp"

namespace gridsolve {

// What one area adds to some of many numbered totals.
template <class T>
class Tally {
 public:
  void add(Label label, const T& amount) { amounts_[label] += amount; }

  void add_to(std::vector<T>& totals) const {
    for (const auto& [label, amount] : amounts_) totals[label] += amount;
  }

 private:
  std::unordered_map<Label, T> amounts_;
};

// Tallies the areas in parallel, and adds them to the totals in order.
template <class T>
void add_up(const std::vector<Rect>& areas, std::vector<T>& totals,
            const std::function<void(Rect, Tally<T>&)>& count) {
  std::vector<Tally<T>> tallies(areas.size());
  parallel_for(std::ssize(areas), [&](Index i) { count(areas[i], tallies[i]); });
  for (const Tally<T>& tally : tallies) tally.add_to(totals);
}

// The same for a single total.
template <class T>
T sum_over(const std::vector<Rect>& areas, const std::function<T(Rect)>& count) {
  std::vector<T> total(1);
  add_up<T>(areas, total, [&](Rect area, Tally<T>& tally) { tally.add(0, count(area)); });
  return total[0];
}

}  // namespace gridsolve
