// A name that this process alone writes to, and under which only whole files ever appear.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "io/files/descriptor.hpp"

namespace gridsolve {

// What to do if the name is taken.
enum class Existing {
  kRefuse,
  kReplace,
  kAvoid,  // take the first free one of NAME-2.EXT, NAME-3.EXT, ...
};

// The name is held by a lock on the hidden file .NAME.lock, and files are written as .NAME.partial. Both go
// with this object. Those that a killed run leaves behind go with the next one of that name.
class OutputFile {
 public:
  // Throws InputError if the name is taken or cannot be written, and MachineError if the disk fails.
  OutputFile(const std::filesystem::path& path, Existing existing);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { release(); }

  // It changes if another program takes the name before the first write.
  const std::filesystem::path& path() const { return path_; }
  // Whether the next write will replace a file.
  bool occupied() const { return occupied_; }

  // Throws MachineError unless the disk has room for so many bytes.
  void require_space(double bytes) const;

  // Has `fill` write a temporary file, which then takes the name. If anything fails, what had the name keeps
  // it. A file that is `durable`, or replaces another, reaches the disk first.
  void write(const std::function<void(const std::filesystem::path&)>& fill, bool durable = false);
  void write(std::span<const unsigned char> bytes);

 private:
  std::filesystem::path hidden(const char* suffix) const;
  bool lock();
  void release();
  void take_free_name(const std::filesystem::path& wanted);
  void publish(bool durable);
  [[noreturn]] void refuse(int error) const;

  std::filesystem::path path_;
  Descriptor lock_;
  bool occupied_ = false;
};

// Whether two names lead to one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace gridsolve
