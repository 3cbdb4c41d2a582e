// Arrays that follow the whole grid, and so must not stay in the memory of one MPI rank.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "layouts/geometry.hpp"

namespace gridsolve {

// The bytes of each new spool that stay in memory. A single process keeps them all.
inline Index& spool_memory() {
  static Index bytes = std::numeric_limits<Index>::max();
  return bytes;
}

// A nameless file in the temporary folder, behind a small cache. What has not been written is zero.
// Safe on many threads at once. Throws MachineError if the folder cannot take it.
class ScratchFile {
 public:
  ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  void read(Index offset, std::span<std::byte> bytes);
  void write(Index offset, std::span<const std::byte> bytes);

 private:
  struct Page;
  // The bytes from `offset` to the end of its page.
  std::span<std::byte> cached(Index offset, bool to_change);

  int descriptor_;
  std::mutex mutex_;
  std::vector<Page> pages_;
};

// An array that starts as zeros, and goes on in a scratch file past spool_memory(). Any number of threads may
// read it while none writes.
template <class T>
class Spool {
 public:
  explicit Spool(Index size = 0) { grow(size); }

  Index size() const { return size_; }
  void reserve(Index size) { head_.reserve(lesser(size, kept_)); }

  T operator[](Index i) const {
    if (i < kept_) return head_[i];
    T value;
    read(i, {&value, 1});
    return value;
  }

  void set(Index i, const T& value) {
    if (i >= kept_) return write(i, {&value, 1});
    head_[i] = value;
  }

  void push_back(const T& value) { append({&value, 1}); }

  void append(std::span<const T> values) {
    grow(size_ + std::ssize(values));
    write(size_ - std::ssize(values), values);
  }

  void read(Index first, std::span<T> values) const {
    const Index near = in_memory(first, std::ssize(values));
    if (near > 0) std::copy_n(&head_[first], near, values.begin());
    if (near < std::ssize(values))
      tail_->read(in_file(first + near), as_writable_bytes(values.subspan(near)));
  }

  void write(Index first, std::span<const T> values) {
    const Index near = in_memory(first, std::ssize(values));
    if (near > 0) std::copy_n(values.begin(), near, &head_[first]);
    if (near < std::ssize(values)) tail_->write(in_file(first + near), as_bytes(values.subspan(near)));
  }

 private:
  Index in_memory(Index first, Index count) const { return std::clamp<Index>(kept_ - first, 0, count); }
  Index in_file(Index i) const { return (i - kept_) * Index{sizeof(T)}; }

  void grow(Index size) {
    size_ = size;
    head_.resize(lesser(size, kept_));
    if (size > kept_ && !tail_) tail_ = std::make_unique<ScratchFile>();
  }

  Index kept_ = spool_memory() / Index{sizeof(T)}, size_ = 0;
  std::vector<T> head_;
  std::unique_ptr<ScratchFile> tail_;
};

}  // namespace gridsolve
