#include "io/files/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "io/text/words.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

namespace fs = std::filesystem;

// A dangling link takes a name too.
bool is_taken(const fs::path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0;
}

bool is_named(int descriptor, const fs::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

void check(bool succeeded) {
  if (!succeeded) throw MachineError(std::strerror(errno));
}

// Returns false if the name is taken.
bool rename_without_replacing(const fs::path& from, const fs::path& to) {
  if (link(from.c_str(), to.c_str()) == 0) return unlink(from.c_str()), true;
  if (is_taken(to)) return false;
  check(rename(from.c_str(), to.c_str()) == 0);  // the file system has no links
  return true;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, Existing existing) : path_(path) {
  if (existing == Existing::kAvoid) {
    take_free_name(path);
    return;
  }
  std::error_code missing;
  if (is_directory(path, missing) || !path.has_filename()) refuse(EISDIR);
  if (is_taken(path) && !is_regular_file(path, missing)) {
    throw InputError(path.string() + ": exists, and is not a regular file");
  }
  if (existing == Existing::kReplace && is_symlink(path, missing)) path_ = canonical(path);
  if (!lock()) throw InputError(path.string() + ": another run is writing it");
  occupied_ = is_taken(path_);
  if (occupied_ && existing == Existing::kRefuse) {
    release();
    throw InputError(path.string() + ": already exists; choose another name, or replace it with --force");
  }
}

void OutputFile::require_space(double bytes) const {
  std::error_code unknown;
  const fs::space_info disk = fs::space(hidden("lock"), unknown);
  if (unknown || disk.capacity == 0 || bytes <= static_cast<double>(disk.available)) return;
  throw MachineError(fmt::format("{}: not enough space on the disk: it needs {}, and {} is free",
                                 path_.string(), format_bytes(bytes), format_bytes(disk.available)));
}

void OutputFile::write(const std::function<void(const fs::path&)>& fill, bool durable) {
  try {
    const fs::path partial = hidden("partial");
    // A private file stays private, while it is written too.
    struct stat earlier {};
    const bool inherits = occupied_ && stat(path_.c_str(), &earlier) == 0;
    const mode_t mode = inherits ? (earlier.st_mode & 0777) | S_IRUSR | S_IWUSR : 0666;
    unlink(partial.c_str());
    check(Descriptor(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)).valid());
    if (inherits) chmod(partial.c_str(), mode);
    fill(partial);
    publish(durable);
  } catch (const MachineError& error) {
    throw MachineError(fmt::format("{}: cannot write it: {}", path_.string(), error.what()));
  }
}

void OutputFile::write(std::span<const unsigned char> bytes) {
  write([&](const fs::path& partial) {
    std::ofstream stream(partial, std::ios::binary);
    stream.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    stream.close();
    check(stream.good());
  });
}

fs::path OutputFile::hidden(const char* suffix) const {
  return path_.parent_path() / fmt::format(".{}.{}", path_.filename().string(), suffix);
}

// Returns false if another run has the lock.
bool OutputFile::lock() {
  const fs::path name = hidden("lock");
  for (;;) {
    Descriptor file(open(name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    const bool created = file.valid();
    if (!created && errno != EEXIST) refuse(errno);
    if (!created) file = Descriptor(open(name.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
    if (!file.valid() && errno == ENOENT) continue;
    // Some cluster file systems have no locks. There the name belongs to whoever made the file.
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && (errno == EWOULDBLOCK || !created)) return false;
    if (!is_named(file, name)) continue;  // its last holder has just removed it
    lock_ = std::move(file);
    return true;
  }
}

void OutputFile::release() {
  if (!lock_.valid()) return;
  unlink(hidden("partial").c_str());
  unlink(hidden("lock").c_str());
  lock_ = {};
}

void OutputFile::take_free_name(const fs::path& wanted) {
  path_ = wanted;
  for (int number = 2; is_taken(path_) || !lock() || is_taken(path_); ++number) {
    release();
    path_.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
  }
}

void OutputFile::publish(bool durable) {
  const fs::path partial = hidden("partial");
  if (durable || occupied_) check(fsync(Descriptor(open(partial.c_str(), O_WRONLY | O_CLOEXEC))) == 0);
  if (occupied_) return check(rename(partial.c_str(), path_.c_str()) == 0);
  if (!rename_without_replacing(partial, path_)) {
    OutputFile other(path_, Existing::kAvoid);
    std::swap(path_, other.path_);
    std::swap(lock_, other.lock_);
    // `other` now holds the old name, and would take the partial file with it.
    check(rename(partial.c_str(), hidden("partial").c_str()) == 0);
    return publish(false);
  }
  occupied_ = true;
}

void OutputFile::refuse(int error) const {
  const std::string message =
      fmt::format("{}: cannot write it: {}", path_.string(),
                  error == ENOENT ? "its folder does not exist" : std::strerror(error));
  if (error == ENOSPC || error == EDQUOT || error == EIO) throw MachineError(message);
  throw InputError(message);
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  if (equivalent(a, b, missing)) return true;
  const fs::path resolved = weakly_canonical(absolute(a), missing);
  return !missing && resolved == weakly_canonical(absolute(b), missing);
}

}  // namespace gridsolve
