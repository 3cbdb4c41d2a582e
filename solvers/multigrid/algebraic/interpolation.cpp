// Coarse points are an independent set in the graph of strong links. The others follow from the coarse points
// within two strong links: the "extended+i" rule of De Sterck, Falgout, Nolting and Yang.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "solvers/multigrid/algebraic/coarsening.hpp"

namespace gridsolve::algebraic {
namespace {

constexpr float kStrongShare = 0.1F;  // of a point's strongest link
constexpr float kSmallWeight = 0.1F;  // of a point's largest weight
constexpr float kNever = std::numeric_limits<float>::infinity();
constexpr float kFaintest = 1e-36F;   // a share of anything less would underflow
constexpr double kLeakDominates = 2;  // times a point's links: smoothing alone then settles it

// A point follows if its strongest link is below this share of the strongest at the other end. It is then on
// the poor side of an interface, and takes the value of the good side.
constexpr float kFollowerShare = 0.25F;

// Entries with positive values sort as these integers do, which needs no branch. The others rank below 0.
using Rank = std::int64_t;

Rank rank_of(Entry entry) { return Rank{std::bit_cast<std::int32_t>(entry.value)} << 32 | entry.column; }

Entry entry_of(Rank rank) {
  return {static_cast<Point>(rank), std::bit_cast<float>(static_cast<std::int32_t>(rank >> 32))};
}

struct Splitting {
  Buffer<float> strong;  // a point's links count from this conductance up
  Buffer<Point> number;  // 1 + a coarse point's index on the next level; 0 for a fine point
  Point coarse_points = 0;
};

// In the schedule's order, a point becomes coarse unless it has a strong link to one that did. Followers come
// last, and stay fine unless their partner follows too.
Splitting split(const Graph& graph, const Schedule& schedule) {
  Splitting result{Buffer<float>(graph.size()), Buffer<Point>(graph.size())};
  float* const strong = result.strong.data();
  Point* const coarse = result.number.data();
  Buffer<Point> partner(graph.size());  // at the end of the strongest link
  for_ranges(graph.size(), 1, [&](Point first, Point last) {
    for (Point i = first; i < last; ++i) {
      Rank strongest = 0;
      float total = 0;
      for (const Entry link : graph.links.walk(i)) {
        strongest = std::max(strongest, rank_of(link));
        total += std::abs(link.value);
      }
      const bool settled = entry_of(strongest).value < kFaintest || graph.leak[i] > kLeakDominates * total;
      strong[i] = settled ? kNever : kStrongShare * entry_of(strongest).value;
      partner[i] = settled ? i : entry_of(strongest).column;
    }
  });
  const auto follows = [&](Point i) {
    return strong[i] < kFollowerShare * strong[partner[i]] && strong[partner[i]] != kNever;
  };
  for (const bool followers : {false, true}) {
    schedule.forwards([&](Point first, Point last) {
      for (Point i = first; i < last; ++i) {
        if (follows(i) != followers || strong[i] == kNever) continue;
        if (followers && !follows(partner[i])) continue;
        float to_coarse = 0;
        for (const auto& [j, conductance] : graph.links.walk(i)) {
          to_coarse = std::max(to_coarse, conductance * static_cast<float>(coarse[j]));
        }
        coarse[i] = to_coarse < strong[i] ? 1 : 0;
      }
    });
  }
  for (Point i = 0; i < graph.size(); ++i) {
    result.coarse_points += coarse[i];
    coarse[i] *= result.coarse_points;
  }
  return result;
}

// The largest few of a point's weights.
class Largest {
 public:
  void offer(Point column, double weight) {
    Rank rank = rank_of({column, static_cast<float>(weight)});
    for (auto& kept : ranks_) {
      const auto low = std::min(kept, rank);
      kept = std::max(kept, rank);
      rank = low;
    }
  }

  // Scaled to sum to `total`. The largest takes up the rounding of the rest.
  std::array<Entry, Interpolation::kMaxWeights> scaled_to(double total) const {
    std::array<Entry, Interpolation::kMaxWeights> weights;
    std::ranges::transform(ranks_, weights.begin(), entry_of);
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

  std::array<Rank, Interpolation::kMaxWeights> ranks_{};
};

}  // namespace

Interpolation interpolation_for(const Graph& fine, const Schedule& schedule) {
  const Splitting points = split(fine, schedule);
  const auto leak = [&](Point i) { return std::max(fine.leak[i], 0.0); };

  // Each fine point's strong links to coarse points.
  const SparseRows ties = build_rows(fine.size(), 4, [&](Point first, Point last, RowWriter& writer) {
    for (Point i = first; i < last; ++i) {
      const float least = points.number[i] == 0 ? points.strong[i] : kNever;
      writer.write(i, fine.links.walk(i), [&](Entry link) {
        return link.value * static_cast<float>(points.number[link.column] != 0) >= least;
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
          for (const auto& [j, conductance] : fine.links.walk(i)) {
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
