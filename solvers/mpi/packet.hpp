// Values on their way from rank 0 to the others, which run the same binary on the same kind of machine.
#pragma once

#include <cstring>
#include <type_traits>

#include "solvers/mpi/world.hpp"
#include "solvers/solve.hpp"

namespace gridsolve::mpi {

class Packet {
 public:
  // Rank 0 sends its packet, and every other rank gets it in place of its own.
  void broadcast() {
    std::size_t size = bytes_.size();
    mpi::broadcast(as_writable_bytes(std::span(&size, 1)));
    bytes_.resize(size);
    mpi::broadcast(as_writable_bytes(std::span(bytes_)));
    reading_ = true;
  }

  template <class... Ts>
  static Packet of(Ts... values) {
    Packet packet;
    packet.put(std::move(values)...);
    return packet;
  }

  void put(auto... values) { carry_each(values...); }

  // The values come out in the order in which they went in.
  template <class T>
  T next() {
    T value{};
    carry(value);
    return value;
  }

 private:
  // Each of these appends a value, or reads it back, so that a type's members are listed once.
  void carry_bytes(void* value, std::size_t size) {
    if (size == 0) return;
    if (reading_) {
      std::memcpy(value, bytes_.data() + read_, size);
      read_ += size;
    } else {
      bytes_.append(static_cast<const char*>(value), size);
    }
  }

  template <class T>
  void carry(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      carry_bytes(&value, sizeof value);
    } else {
      static_assert(std::is_trivially_copyable_v<typename T::value_type>);
      std::size_t size = value.size();
      carry(size);
      value.resize(size);
      carry_bytes(value.data(), size * sizeof(typename T::value_type));
    }
  }

  void carry_each(auto&... values) { (carry(values), ...); }

  void carry(std::optional<std::string>& text) {
    bool present = text.has_value();
    carry(present);
    if (present) carry(text ? *text : text.emplace());
  }

  // Structured bindings stop compiling when a member is added.
  void carry(Pass& pass) {
    auto& [stages, norm, checks, undoable, deferred, area] = pass;
    carry_each(stages, norm, checks, undoable, deferred, area);
  }

  void carry(BackendPlan& plan) {
    auto& [precision, relaxation, multigrid, execution] = plan;
    auto& [backend, threads, layout, block, fuse, partition, stored, simd, cuda_threads] = execution;
    carry_each(precision, relaxation, multigrid, backend, threads, layout, block, fuse, partition, stored,
               simd, cuda_threads);
  }

  std::string bytes_;
  std::size_t read_ = 0;
  bool reading_ = false;
};

}  // namespace gridsolve::mpi
