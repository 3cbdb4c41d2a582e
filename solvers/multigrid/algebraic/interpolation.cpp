// Coarse points are an independent set in the graph of strong links. The others follow from the coarse points
// within two strong links: the "extended+i" rule of De Sterck, Falgout, Nolting and Yang.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "solvers/multigrid/algebraic/coarsening.hpp"

namespace gridsolve::algebraic {
namespace {

constexpr float kStrongShare = 0.1F;  // of a point's strongest link
constexpr float kSmallWeight = 0.1F;  // of a point's largest weight
constexpr double kLeakDominates = 2;  // times a point's links: smoothing alone then settles it

struct Splitting {
  Buffer<float> strong;  // a point's links count from this conductance up
  Buffer<Point> number;  // 1 + a coarse point's index on the next level; 0 for a fine point
  Point coarse_points = 0;
};

// In the schedule's order, a point becomes coarse unless it has a strong link to one that did.
Splitting split(const Graph& graph, const Schedule& schedule) {
  Splitting result{Buffer<float>(graph.size()), Buffer<Point>(graph.size())};
  schedule.forwards([&](Point first, Point last) {
    for (Point i = first; i < last; ++i) {
      float strongest = 0, to_coarse = 0, total = 0;
      for (const auto [j, conductance] : graph.links[i]) {
        strongest = std::max(strongest, conductance);
        to_coarse = std::max(to_coarse, conductance * static_cast<float>(result.number[j]));
        total += std::abs(conductance);
      }
      const bool settled = strongest == 0 || graph.leak[i] > kLeakDominates * total;
      result.strong[i] = settled ? INFINITY : kStrongShare * strongest;
      result.number[i] = !settled && to_coarse < result.strong[i] ? 1 : 0;
    }
  });
  for (Point i = 0; i < graph.size(); ++i) {
    result.coarse_points += result.number[i];
    result.number[i] *= result.coarse_points;
  }
  return result;
}

// The largest few of a point's weights.
class Largest {
 public:
  void offer(Point column, double weight) {
    // Positive floats sort as their bits do, and integers are sorted without branches.
    std::uint64_t key =
        std::uint64_t{std::bit_cast<std::uint32_t>(static_cast<float>(weight))} << 32 | column;
    for (auto& kept : keys_) {
      const auto low = std::min(kept, key);
      kept = std::max(kept, key);
      key = low;
    }
  }

  // Scaled to sum to `total`. The largest takes up the rounding of the rest.
  std::array<Entry, Interpolation::kMaxWeights> scaled_to(double total) const {
    std::array<Entry, Interpolation::kMaxWeights> weights;
    std::ranges::transform(keys_, weights.begin(), [](std::uint64_t key) {
      return Entry{static_cast<Point>(key), std::bit_cast<float>(static_cast<std::uint32_t>(key >> 32))};
    });
    if (weights[0].value == 0) return {};
    const float small = kSmallWeight * weights[0].value;
    double sum = 0;
    for (Entry& weight : weights) {
      weight.value *= static_cast<float>(weight.value >= small);
      sum += weight.value;
    }
    const double scale = total / sum;
    float rest = rounded(total);
    for (int k = 1; k < Interpolation::kMaxWeights; ++k) {
      weights[k].value = rounded(weights[k].value * scale);
      rest -= weights[k].value;
    }
    weights[0].value = rest;
    return weights;
  }

 private:
  static float rounded(double weight) { return static_cast<float>(std::lrint(weight * 0x1p24)) * 0x1p-24F; }

  std::array<std::uint64_t, Interpolation::kMaxWeights> keys_{};
};

}  // namespace

Interpolation interpolation_for(const Graph& fine, const Schedule& schedule) {
  const Splitting points = split(fine, schedule);
  const auto leak = [&](Point i) { return std::max(fine.leak[i], 0.0); };

  // Each fine point's strong links to coarse points.
  const SparseRows ties = build_rows(fine.size(), 4, [&](Point first, Point last, RowWriter& writer) {
    for (Point i = first; i < last; ++i) {
      writer.write(i, fine.links[i], [&](Entry link) {
        return (link.value >= points.strong[i]) & (points.number[link.column] != 0) & (points.number[i] == 0);
      });
    }
  });

  SparseRows weights =
      build_rows(fine.size(), Interpolation::kMaxWeights, [&](Point first, Point last, RowWriter& writer) {
        RowSum sum(fine.size());
        for (Point i = first; i < last; ++i) {
          if (points.number[i] != 0) {
            writer.write(i, std::array{Entry{points.number[i] - 1, 1}}, [](Entry) { return true; });
            continue;
          }
          sum.start(i);
          double lost = leak(i), reached = 0;
          for (const auto [j, conductance] : fine.links[i]) {
            if (conductance < points.strong[i]) continue;
            if (points.number[j] != 0) {
              sum.add(j, conductance);
              continue;
            }
            // A fine neighbour passes the link on to its own ties, its leak, and back to this point.
            double total = conductance + leak(j);
            for (const Entry tie : ties[j]) total += tie.value;
            const double share = conductance / total;
            for (const Entry tie : ties[j]) sum.add(tie.column, share * tie.value);
            lost += share * leak(j);
          }
          Largest largest;
          sum.drain([&](Point j, double weight) {
            largest.offer(points.number[j] - 1, weight);
            reached += weight;
          });
          writer.write(i, largest.scaled_to(reached / (reached + lost)),
                       [](Entry weight) { return weight.value > 0; });
        }
      });
  return {std::move(weights), points.coarse_points};
}

}  // namespace gridsolve::algebraic
