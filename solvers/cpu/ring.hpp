#pragma once

#include <vector>

#include "layouts/geometry.hpp"

namespace gridsolve::cpu {

// Rows that are reused in turn. The table goes round twice, so that a run of rows never wraps.
template <class T>
class Ring {
 public:
  void assign(Index size, auto new_row) {
    size_ = size;
    rows_.resize(2 * size);
    for (Index i = 0; i < size; ++i) rows_[i] = rows_[size + i] = new_row();
  }

  // The table around the slot `back` rows before the newest band.
  T* const* behind(Index back) const {
    return &rows_[newest_ > back ? newest_ - back : newest_ - back + size_];
  }

  void advance(Index rows) { newest_ += newest_ + rows >= size_ ? rows - size_ : rows; }

 private:
  std::vector<T*> rows_;
  Index size_ = 0, newest_ = 0;
};

}  // namespace gridsolve::cpu
