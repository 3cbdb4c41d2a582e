// Runs the real binary in a temporary folder, and reads what it leaves there.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "solvers/facts.hpp"

namespace gridsolve {

// A file of the project, such as "configs/plate.yaml".
std::filesystem::path project_file(const std::string& name);

struct Finished {
  int status;  // the exit status, or -N if signal N killed it
  std::string out, err;
};

inline std::ostream& operator<<(std::ostream& stream, const Finished& run) {
  return stream << "status " << run.status << "\n" << run.out << run.err;
}

// File names are relative to the folder. Commands are shell text, and find `gridsolve` on their PATH.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::filesystem::path path(const std::string& name) const { return root_ / "work" / name; }
  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;
  bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }
  std::vector<std::string> files() const;  // sorted, hidden ones too

  // gridsolve("run wall.yaml -o wall.h5")
  Finished gridsolve(const std::string& arguments) const { return shell("exec gridsolve " + arguments); }
  Finished shell(const std::string& command) const { return wait(start(command)); }
  pid_t start(const std::string& command) const;
  Finished wait(pid_t process) const;

  // Attributes go by their path, such as "iterations" or "results/probes/E". A missing one throws.
  double number(const std::string& file, const std::string& attribute) const;
  std::string text(const std::string& file, const std::string& attribute) const;
  Facts attributes(const std::string& file, const std::string& object) const;
  bool has(const std::string& file, const std::string& object) const;
  std::vector<double> dataset(const std::string& file, const std::string& name = "u") const;
  std::vector<std::int64_t> shape(const std::string& file, const std::string& name = "u") const;

 private:
  Fact fact(const std::string& file, const std::string& attribute) const;

  std::filesystem::path root_;
};

}  // namespace gridsolve
