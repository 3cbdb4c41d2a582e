#include "io/fields/source_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "solvers/errors.hpp"

namespace gridsolve {

SourceFile::SourceFile(std::filesystem::path path) : path_(std::move(path)) {
  // Opening a pipe would wait for a writer.
  if (stat(path_.c_str(), &opened_) == 0 && !S_ISREG(opened_.st_mode)) {
    refuse(S_ISDIR(opened_.st_mode) ? "this is a folder, not a file" : "this is not a regular file");
  }
  file_.reset(std::fopen(path_.c_str(), "rbe"));
  if (!file_ || fstat(fileno(file_.get()), &opened_) != 0) refuse(std::strerror(errno));
  if (size() == 0) refuse("the file is empty");
}

void SourceFile::read(Index offset, Index count, void* out) const {
  for (Index done = 0; done < count;) {
    const Index got = pread(fileno(file_.get()), static_cast<char*>(out) + done, count - done, offset + done);
    if (got == 0) {
      check_unchanged();
      refuse("the file is truncated");
    }
    if (got < 0 && errno != EINTR) throw MachineError(path_.string() + ": " + std::strerror(errno));
    done += greater(got, 0);
  }
}

std::string SourceFile::bytes(Index offset, Index count) const {
  std::string text(std::clamp<Index>(size() - offset, 0, count), '\0');
  read(offset, std::ssize(text), text.data());
  return text;
}

void SourceFile::check_unchanged() const {
  struct stat now {};
  if (fstat(fileno(file_.get()), &now) != 0 || now.st_size != size() ||
      now.st_mtim.tv_sec != opened_.st_mtim.tv_sec || now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec) {
    refuse("the file was changed while the run was using it");
  }
}

void SourceFile::refuse(const std::string& message) const {
  throw InputError(path_.string() + ": " + message);
}

}  // namespace gridsolve
