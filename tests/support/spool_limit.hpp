#pragma once

#include <utility>

#include "solvers/spool.hpp"

namespace gridsolve {

// While it lives, new spools keep this many bytes in memory.
class SpoolLimit {
 public:
  explicit SpoolLimit(Index bytes) : before_(std::exchange(spool_memory(), bytes)) {}
  SpoolLimit(const SpoolLimit&) = delete;
  SpoolLimit& operator=(const SpoolLimit&) = delete;
  ~SpoolLimit() { spool_memory() = before_; }

 private:
  Index before_;
};

}  // namespace gridsolve
