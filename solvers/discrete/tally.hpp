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

  void add_to(Spool<T>& totals) const {
    for (const auto& [label, amount] : amounts_) {
      T total = totals[label];
      total += amount;
      totals.set(label, total);
    }
  }

 private:
  std::unordered_map<Label, T> amounts_;
};

// Tallies the areas in parallel, and adds them to the totals in order.
template <class T>
void add_up(const std::vector<Rect>& areas, Spool<T>& totals,
            const std::function<void(Rect, Tally<T>&)>& count) {
  const auto tally_area = [&](Index i) {
    Tally<T> tally;
    count(areas[i], tally);
    return tally;
  };
  parallel_in_order(std::ssize(areas), tally_area, [&](const Tally<T>& tally) { tally.add_to(totals); });
}

// The same for a single total.
template <class T>
T sum_over(const std::vector<Rect>& areas, const std::function<T(Rect)>& count) {
  T total{};
  parallel_in_order(
      std::ssize(areas), [&](Index i) { return count(areas[i]); }, [&](const T& part) { total += part; });
  return total;
}

}  // namespace gridsolve
