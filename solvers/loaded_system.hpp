// A system assembled into host memory, in one precision and layout.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "layouts/field.hpp"
#include "solvers/errors.hpp"
#include "solvers/fold.hpp"
#include "solvers/operator.hpp"
#include "solvers/scratch.hpp"

namespace gridsolve {

// Sizes of the data, by which norms are made relative and kept from overflow.
struct Magnitudes {
  double rhs_norm = 0;  // of b, over the free points
  // A power of two that brings the data near 1. Terms are multiplied by it before they are squared.
  double square_scale = 1;

  // With no right-hand side the residual is absolute.
  double residual_unit() const { return rhs_norm > 0 ? rhs_norm : 1; }
  // These take a total of squared terms.
  double root_of(double total) const { return std::sqrt(total) / square_scale; }
  double relative_residual(double total) const { return root_of(total) / residual_unit(); }
};

template <class T, Layout L>
class LoadedSystem {
 public:
  using Array = Field<T, L>;
  // Lets the back end choose which thread first touches each part of a new array.
  using Touch = std::function<void(Array&)>;

  // `interior` is the system's, or none to force the stored form.
  LoadedSystem(const System& system, const std::optional<Interior>& interior, L layout, const Touch& touch)
      : u(layout), topology_(system.topology()), interior_(interior) {
    touch(u);
    if (!interior || interior->rhs_varies) touch(rhs.emplace(layout));
    if (interior) {
      load_rim(system);
    } else {
      for (auto* array : {&east, &north, &leak, &inverse_diagonal}) touch(array->emplace(layout));
    }
    load_arrays(system);
  }

  // How many whole arrays that takes.
  static int array_count(const std::optional<Interior>& interior) {
    return interior ? (interior->rhs_varies ? 2 : 1) : 6;
  }

  // The operator over these arrays, or over the copies that place(data, count) makes of them.
  template <class Place>
  Operator<T> view(Place place) const {
    const auto placed = [&](const std::optional<Array>& array) -> const T* {
      return array ? place(array->data(), array->layout().size()) : nullptr;
    };
    Operator<T> op{topology_,  {}, {}, placed(east), placed(north), placed(leak), placed(inverse_diagonal),
                   placed(rhs)};
    if (interior_) {
      const Coefficients<double>& c = interior_->coefficients;
      op.interior = {T(c.west), T(c.east), T(c.south),           T(c.north),
                     T(c.leak), T(c.rhs),  T(c.inverse_diagonal)};
      op.rim = planes_of(static_cast<const T*>(place(rim_.data(), std::ssize(rim_))),
                         rim_size(topology_.extent()));
    }
    return op;
  }

  Operator<T> view() const {
    return view([](const T* data, Index /*count*/) { return data; });
  }

  Array u;
  std::optional<Array> east, north, leak, inverse_diagonal, rhs;
  Magnitudes magnitudes;

 private:
  static constexpr Index kPlanes = 7;

  template <class V>
  static Coefficients<V*> planes_of(V* first, Index n) {
    return {first, first + n, first + 2 * n, first + 3 * n, first + 4 * n, first + 5 * n, first + 6 * n};
  }

  // The data must fit in T, and its squares in a double with room for a residual far below it.
  static void check_range(double rhs_norm) {
    const bool small = rhs_norm < std::max<double>(1e-140, std::numeric_limits<T>::min());
    if (!small && rhs_norm <= std::min<double>(1e140, std::numeric_limits<T>::max())) return;
    throw InputError(std::string("the sources and edge values are too ") + (small ? "small" : "large") +
                     " to compute with in this precision; change the unit of u");
  }

  void load_rim(const System& system) {
    const Index size = rim_size(topology_.extent());
    std::vector<double> rim(kPlanes * size);
    Index first = 0;
    for (const Rect side : sides_of(topology_.extent())) {
      assemble_line(system, side, {planes_of(rim.data() + first, size)});
      first += side.count();
    }
    rim_.assign(rim.begin(), rim.end());
    rim_.resize(rim.size() + kLineElements);  // for a vector that starts at the last point
  }

  void load_arrays(const System& system) {
    const std::vector<Rect> chunks = system.chunks();
    std::vector<double> rhs_squares(chunks.size()), largest_start(chunks.size());
    parallel_for(std::ssize(chunks), [&](Index i) {
      const Rect area = chunks[i];
      Scratch scratch(array_count(interior_) * area.count());
      Planes planes{.start = scratch.data()};
      Coefficients<double*>& c = planes.coefficients;
      const std::pair<std::optional<Array>&, double*&> arrays[] = {{east, c.east},
                                                                   {north, c.north},
                                                                   {leak, c.leak},
                                                                   {inverse_diagonal, c.inverse_diagonal},
                                                                   {rhs, c.rhs}};
      double* next = planes.start;
      for (const auto& [array, plane] : arrays) {
        if (array) plane = next += area.count();
      }
      rhs_squares[i] = system.assemble(area, planes);
      for (const auto& [array, plane] : arrays) {
        if (array) array->write(area, plane);
      }
      u.write(area, planes.start);
      largest_start[i] = fold(
          area.count(), [start = planes.start](Index p) { return std::abs(start[p]); }, kGreatest);
    });
    const Survey survey = system.pooled({static_cast<double>(topology_.extent().count()),
                                         std::accumulate(rhs_squares.begin(), rhs_squares.end(), 0.0),
                                         *std::max_element(largest_start.begin(), largest_start.end())});
    magnitudes.rhs_norm = std::sqrt(survey.rhs_squares);
    if (survey.rhs_squares != 0) check_range(magnitudes.rhs_norm);
    const double size = std::max(magnitudes.rhs_norm / std::sqrt(survey.points), survey.largest_start);
    if (size >= std::numeric_limits<T>::min()) magnitudes.square_scale = std::ldexp(1.0, -std::ilogb(size));
  }

  Topology topology_;
  std::optional<Interior> interior_;
  std::vector<T> rim_;
};

}  // namespace gridsolve
