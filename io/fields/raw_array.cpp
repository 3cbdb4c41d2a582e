#include "io/fields/raw_array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "layouts/buffer.hpp"
#include "solvers/spool.hpp"

namespace gridsolve {
namespace {

struct Boolean {
  std::uint8_t byte;

  explicit operator double() const { return byte != 0 ? 1 : 0; }
};

// IEEE binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double special = fraction == 0 ? INFINITY : NAN;
    const double finite = exponent == 0 ? fraction * 0x1p-24 : (1024 + fraction) * 0x1p-25 * (1 << exponent);
    return (bits >> 15 != 0 ? -1 : 1) * (exponent == 31 ? special : finite);
  }
};

template <class T, bool kSwap>
void decode(const std::byte* in, Index count, double* out) {
  for (Index i = 0; i < count; ++i, in += sizeof(T)) {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), in, sizeof(T));
    if constexpr (kSwap) std::ranges::reverse(bytes);
    out[i] = static_cast<double>(std::bit_cast<T>(bytes));
  }
}

template <class T>
Element element(bool swap) {
  if (swap) return {sizeof(T), decode<T, true>};
  return {sizeof(T), std::is_same_v<T, double> ? nullptr : decode<T, false>};
}

template <class... Types>
std::optional<Element> sized(Index bytes, bool swap) {
  for (const Element& candidate : {element<Types>(swap)...}) {
    if (candidate.bytes == bytes) return candidate;
  }
  return std::nullopt;
}

class RowArray final : public Array {
 public:
  RowArray(SourceFile file, Index offset, Element element)
      : file_(std::move(file)), offset_(offset), element_(element) {}

  void read(Rect area, double* out) const override {
    const Index rows = area.width() == shape.nx ? area.height() : 1, count = rows * area.width();
    for (Index y = area.y0; y < area.y1; y += rows, out += count)
      read_span(y * shape.nx + area.x0, count, out);
    file_.check_unchanged();
  }

 private:
  void read_span(Index first, Index count, double* out) const {
    const Index size = element_.bytes;
    if (element_.decode == nullptr) return file_.read(offset_ + first * size, count * size, out);
    std::array<std::byte, 1 << 16> bytes;
    for (Index done = 0, step = std::ssize(bytes) / size; done < count; done += step) {
      const Index n = lesser(step, count - done);
      file_.read(offset_ + (first + done) * size, n * size, bytes.data());
      element_.decode(bytes.data(), n, out + done);
    }
  }

  SourceFile file_;
  Index offset_;
  Element element_;
};

class ColumnArray final : public Array {
 public:
  ColumnArray(SourceFile file, Index offset, Index bytes, Element element)
      : file_(std::move(file)),
        offset_(offset),
        held_(bytes <= spool_memory() ? bytes : 0),
        element_(element) {
    file_.read(offset, held_.size(), held_.data());
    if (element_.decode == nullptr) element_.decode = decode<double, false>;
  }

  // A cache line's worth of columns at a time, so that each line of `out` is written once.
  void read(Rect area, double* out) const override {
    constexpr Index kColumns = 8;
    const Index height = area.height();
    std::vector<double> columns(kColumns * height);
    std::vector<std::byte> fetched(held_.size() == 0 ? height * element_.bytes : 0);
    for (Index x = area.x0; x < area.x1; x += kColumns) {
      const Index n = lesser(kColumns, area.x1 - x);
      for (Index i = 0; i < n; ++i) {
        const Index first = ((x + i) * shape.ny + area.y0) * element_.bytes;
        file_.read(offset_ + first, std::ssize(fetched), fetched.data());
        element_.decode(fetched.empty() ? &held_[first] : fetched.data(), height, &columns[i * height]);
      }
      for (Index j = 0; j < height; ++j) {
        for (Index i = 0; i < n; ++i) out[area.offset(x + i, area.y0 + j)] = columns[i * height + j];
      }
    }
    if (!fetched.empty()) file_.check_unchanged();
  }

 private:
  SourceFile file_;
  Index offset_;
  Buffer<std::byte> held_;  // all of it, or nothing
  Element element_;
};

}  // namespace

std::optional<Element> element_of(char kind, Index bytes, bool big_endian) {
  const bool swap = big_endian != (std::endian::native == std::endian::big);
  if (kind == 'b') return sized<Boolean>(bytes, swap);
  if (kind == 'i') return sized<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(bytes, swap);
  if (kind == 'u') return sized<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(bytes, swap);
  if (kind == 'f') return sized<Half, float, double, long double>(bytes, swap);
  return std::nullopt;
}

std::unique_ptr<Array> raw_array(SourceFile file, Index offset, Extent shape, Element element,
                                 bool by_columns) {
  const Index needed = shape.count() * element.bytes, present = greater(0, file.size() - offset);
  if (present < needed) {
    file.refuse(
        fmt::format("the file is truncated: its array needs {} bytes, and {} are there", needed, present));
  }
  std::unique_ptr<Array> array;
  if (by_columns) {
    array = std::make_unique<ColumnArray>(std::move(file), offset, needed, element);
  } else {
    array = std::make_unique<RowArray>(std::move(file), offset, element);
  }
  array->shape = shape;
  return array;
}

}  // namespace gridsolve
