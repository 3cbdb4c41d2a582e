#pragma once

#include <vector>

#include "layouts/geometry.hpp"

namespace gridsolve {

// An array of unspecified values, borrowed from the thread's pool: fresh pages cost more than the work on
// them.
template <class T = double>
class Scratch {
 public:
  explicit Scratch(Index count) {
    if (!pool().empty()) {
      values_ = std::move(pool().back());
      pool().pop_back();
    }
    if (std::ssize(values_) < count) values_ = std::vector<T>(count);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { pool().push_back(std::move(values_)); }

  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  T& operator[](Index i) { return values_[i]; }

 private:
  static std::vector<std::vector<T>>& pool() {
    static thread_local std::vector<std::vector<T>> spare;
    return spare;
  }

  std::vector<T> values_;
};

}  // namespace gridsolve
