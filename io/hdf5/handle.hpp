// The ground rules for calling HDF5: hold the lock, and own every identifier through a handle.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <mutex>
#include <string>
#include <utility>

namespace gridsolve {

// Hold this around HDF5 calls. It may be taken again by its holder, and it silences HDF5's error stack.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_hdf5();

// Why this thread's last HDF5 call failed, in one line: the system's reason where there is one.
std::string hdf5_failure();

// Owns an identifier of any kind. A failed call's negative result makes an empty handle.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }
  bool valid() const { return id_ >= 0; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

// Opens a file to read, taking no file lock. Throws InputError, starting with the path, if it is missing,
// foreign, truncated or damaged.
Handle open_hdf5(const std::filesystem::path& path);

}  // namespace gridsolve
