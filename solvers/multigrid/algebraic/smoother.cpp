#include "solvers/multigrid/algebraic/smoother.hpp"

namespace gridsolve::algebraic {

Smoother::Smoother(const Graph& graph, Schedule schedule)
    : schedule_(std::move(schedule)), inverse_diagonal_(graph.size()) {
  earlier_ = build_rows(graph.size(), 12, [&](Point first, Point last, RowWriter& writer) {
    for (Point i = first; i < last; ++i) {
      const Index place = schedule_.place(i);
      writer.write(i, graph.links.walk(i), [&](Entry link) { return schedule_.place(link.column) < place; });
    }
  });
  // Summed from the links that are stored, or their last bits would act as a leak.
  double* const diagonal = inverse_diagonal_.data();
  schedule_.backwards([&](Point first, Point last) {
    for (Point i = last - 1; i >= first; --i) {
      double sum = diagonal[i] + graph.leak[i];
      for (const auto& [j, conductance] : earlier_.walk<-1>(i)) {
        sum += conductance;
        diagonal[j] += conductance;
      }
      inverse_diagonal_[i] = sum > 0 ? 1 / sum : 0;
    }
  });
}

template <int kDirection>
inline void Smoother::relax(Point i, const double* rhs, double* x, double* pull) const {
  constexpr int kAhead = 8 * kDirection;
  const std::span<const Entry> links = earlier_.walk<kDirection>(i);
  // The walk first meets x and pull at the point itself going up, and at its farthest neighbour going down.
  const Point front = kDirection > 0 || links.empty() ? i : links.front().column;
  prefetch<kAhead>(x + front);
  prefetch<kAhead>(pull + front);
  prefetch<kAhead>(rhs + i);
  prefetch<kAhead>(&inverse_diagonal_[i]);
  double sum = rhs[i];
  for (const auto& [j, conductance] : links) sum += conductance * x[j];
  const double value = x[i] = sum * inverse_diagonal_[i];
  for (const auto& [j, conductance] : links) pull[j] += conductance * value;
}

void Smoother::forwards(const double* rhs, double* x, double* residual) const {
  schedule_.forwards([=, this](Point first, Point last) {
    for (Point i = first; i < last; ++i) {
      residual[i] = 0;
      relax<1>(i, rhs, x, residual);
    }
  });
}

void Smoother::backwards(double* rhs, double* x) const {
  schedule_.backwards([=, this](Point first, Point last) {
    for (Point i = last - 1; i >= first; --i) relax<-1>(i, rhs, x, rhs);
  });
}

}  // namespace gridsolve::algebraic
