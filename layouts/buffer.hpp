#pragma once

#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "layouts/geometry.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace gridsolve {

inline constexpr Index kHugePage = 2 << 20;

// A zeroed array, aligned to a cache line. A large one is on huge pages that are still untouched, so each
// lands on the memory node of the thread that first writes it.
template <class T>
class Buffer {
 public:
  Buffer() = default;

  explicit Buffer(Index count) : size_(count) {
    if (count == 0) return;
    // Arrays that are swept together start at different offsets, or they would fight over cache sets.
    static std::atomic<std::size_t> serial = 0;
    const std::size_t stagger = (1 + serial++ % 7) * 137 * 64, used = count * sizeof(T);
    // Small arrays come from the heap, as unmapping one would interrupt every thread.
    const bool mapped = used >= kHugePage;
    const std::size_t alignment = mapped ? kHugePage : 64, bytes = alignment - 1 + stagger + used + 64;
    void* pages = mapped ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                         : std::calloc(bytes, 1);
    if (pages == (mapped ? MAP_FAILED : nullptr)) throw std::bad_alloc();
    std::byte* first = static_cast<std::byte*>(pages) + -reinterpret_cast<std::uintptr_t>(pages) % alignment;
    // A huge page for the last part of an array would be mostly waste.
    if (mapped) madvise(first, (stagger + used) / kHugePage * kHugePage, MADV_HUGEPAGE);
    data_ = {reinterpret_cast<T*>(first + stagger), Release{pages, bytes, mapped}};
#ifdef __SANITIZE_ADDRESS__
    ASAN_POISON_MEMORY_REGION(first, stagger);
    ASAN_POISON_MEMORY_REGION(data() + count, 64);
#endif
  }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](Index i) { return data()[i]; }
  const T& operator[](Index i) const { return data()[i]; }
  Index size() const { return data_ ? size_ : 0; }

 private:
  struct Release {
    void* pages;
    std::size_t bytes;
    bool mapped;

    void operator()(T* /*data*/) const {
#ifdef __SANITIZE_ADDRESS__
      ASAN_UNPOISON_MEMORY_REGION(pages, bytes);
#endif
      mapped ? void(munmap(pages, bytes)) : std::free(pages);
    }
  };

  std::unique_ptr<T, Release> data_;
  Index size_ = 0;
};

}  // namespace gridsolve
