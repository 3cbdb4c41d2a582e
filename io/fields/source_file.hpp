#pragma once

#include <sys/stat.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "layouts/geometry.hpp"

namespace gridsolve {

// An input file, read by position. Unlike a mapping, that adds nothing to the memory that a run holds.
class SourceFile {
 public:
  explicit SourceFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  Index size() const { return opened_.st_size; }

  // Refuses a file that ends too soon. Safe on many threads at once.
  void read(Index offset, Index count, void* out) const;
  // As many of those bytes as there are.
  std::string bytes(Index offset, Index count) const;
  // Refuses a file that has been written to since it was opened.
  void check_unchanged() const;

  // Throws InputError with "path: message".
  [[noreturn]] void refuse(const std::string& message) const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Close> file_;
  struct stat opened_ {};
};

}  // namespace gridsolve
