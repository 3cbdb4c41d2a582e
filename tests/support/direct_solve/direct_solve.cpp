#include "tests/support/direct_solve/direct_solve.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>

#include "solvers/reference/reference.hpp"

namespace gridsolve {
namespace {

using reference::DenseSystem;

bool is_free(const DenseSystem& system, Index p) { return system.equations[p].inverse_diagonal != 0; }

// Calls visit(neighbour, conductance) for each point that p is coupled to.
template <class Visit>
void for_each_neighbour(const DenseSystem& system, Index p, Visit visit) {
  const auto [along_x, along_y] = system.topology;
  const Index nx = along_x.size, x = p % nx, y = p / nx;
  const Coefficients<double>& c = system.equations[p];
  if (c.west != 0) visit(y * nx + along_x.wrap(x - 1), c.west);
  if (c.east != 0) visit(y * nx + along_x.wrap(x + 1), c.east);
  if (c.south != 0) visit(along_y.wrap(y - 1) * nx + x, c.south);
  if (c.north != 0) visit(along_y.wrap(y + 1) * nx + x, c.north);
}

std::vector<std::vector<Index>> unanchored_parts(const DenseSystem& system) {
  std::vector<std::vector<Index>> parts;
  std::vector<bool> seen(system.start.size());
  for (Index first = 0; first < std::ssize(seen); ++first) {
    if (seen[first] || !is_free(system, first)) continue;
    std::vector<Index> part{first};
    seen[first] = true;
    bool anchored = false;
    for (std::size_t next = 0; next < part.size(); ++next) {
      anchored |= system.equations[part[next]].leak > 0;
      for_each_neighbour(system, part[next], [&](Index q, double /*conductance*/) {
        anchored |= !is_free(system, q);
        if (is_free(system, q) && !seen[q]) part.push_back(q);
        seen[q] = true;
      });
    }
    if (!anchored) parts.push_back(std::move(part));
  }
  return parts;
}

void remove_means(const std::vector<std::vector<Index>>& parts, std::vector<double>& field) {
  for (const std::vector<Index>& part : parts) {
    long double sum = 0;
    for (const Index p : part) sum += field[p];
    for (const Index p : part) field[p] -= static_cast<double>(sum / part.size());
  }
}

}  // namespace

std::vector<double> direct_solve(const System& system) {
  const DenseSystem dense(system);
  const Index count = std::ssize(dense.start);
  const auto parts = unanchored_parts(dense);
  std::vector<bool> unknown(count);
  for (Index p = 0; p < count; ++p) unknown[p] = is_free(dense, p);
  for (const std::vector<Index>& part : parts) unknown[part[0]] = false;

  // Known points get a row of the identity.
  std::vector<Eigen::Triplet<double>> entries;
  for (Index p = 0; p < count; ++p) {
    entries.emplace_back(p, p, unknown[p] ? dense.equations[p].leak : 1);
    if (!unknown[p]) continue;
    for_each_neighbour(dense, p, [&](Index q, double conductance) {
      entries.emplace_back(p, p, conductance);
      if (unknown[q]) entries.emplace_back(p, q, -conductance);
    });
  }
  Eigen::SparseMatrix<double> matrix(count, count);
  matrix.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors(matrix);
  if (factors.info() != Eigen::Success) throw std::runtime_error("the matrix could not be factorised");

  constexpr int kSolves = 4;
  std::vector<long double> u(dense.start.begin(), dense.start.end());
  Eigen::VectorXd residual(count);
  for (int solve = 0; solve < kSolves; ++solve) {
    for (Index p = 0; p < count; ++p) {
      long double sum = dense.equations[p].rhs - dense.equations[p].leak * u[p];
      for_each_neighbour(dense, p, [&](Index q, double conductance) { sum += conductance * (u[q] - u[p]); });
      residual[p] = unknown[p] ? static_cast<double>(sum) : 0;
    }
    const Eigen::VectorXd correction = factors.solve(residual);
    for (Index p = 0; p < count; ++p) u[p] += correction[p];
  }
  std::vector<double> field(u.begin(), u.end());
  remove_means(parts, field);
  return field;
}

double max_difference(const System& system, const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> difference(a.size());
  for (std::size_t p = 0; p < a.size(); ++p) difference[p] = a[p] - b.at(p);
  if (system.singular()) remove_means(unanchored_parts(DenseSystem(system)), difference);
  double largest = 0;
  for (const double d : difference) {
    if (std::isnan(d)) return d;
    largest = std::max(largest, std::abs(d));
  }
  return largest;
}

FieldReader reader_of(std::vector<double> field, Extent size) {
  return [values = std::make_shared<std::vector<double>>(std::move(field)), size](Rect area, double* out) {
    for (Index y = area.y0; y < area.y1; ++y) {
      out = std::copy_n(values->data() + y * size.nx + area.x0, area.width(), out);
    }
  };
}

}  // namespace gridsolve
