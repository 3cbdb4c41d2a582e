#include "tests/end_to_end/support/sandbox.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include "io/hdf5/read.hpp"

namespace gridsolve {

namespace fs = std::filesystem;

fs::path project_file(const std::string& name) { return fs::path(GRIDSOLVE_SOURCE) / name; }

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "gridsolve-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
  create_directory(root_ / "work");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  remove_all(root_, ignored);
}

void Sandbox::write(const std::string& name, const std::string& bytes) const {
  create_directories(path(name).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
}

std::string Sandbox::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> Sandbox::files() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path(""))) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

pid_t Sandbox::start(const std::string& command) const {
  const std::string script = R"(cd "$1" && PATH="$2:$PATH" && exec >../$$.out 2>../$$.err; )" + command;
  const std::string folder = path(""), binaries = fs::path(GRIDSOLVE_BINARY).parent_path();
  const char* arguments[] = {"sh", "-c", script.c_str(), "sh", folder.c_str(), binaries.c_str(), nullptr};
  // A test program started in the background would pass on an ignored SIGINT.
  sigset_t every;
  sigfillset(&every);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &every);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, "sh", nullptr, &attributes, const_cast<char**>(arguments), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::runtime_error("cannot start " + command);
  return process;
}

Finished Sandbox::wait(pid_t process) const {
  int status = 0;
  waitpid(process, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          read(fmt::format("../{}.out", process)), read(fmt::format("../{}.err", process))};
}

Facts Sandbox::attributes(const std::string& file, const std::string& object) const {
  return read_attributes(open_hdf5(path(file)), object);
}

Fact Sandbox::fact(const std::string& file, const std::string& attribute) const {
  const fs::path place = fs::path("/") / attribute;
  const Facts facts = attributes(file, place.parent_path());
  const auto found = facts.find(place.filename());
  if (found == facts.end()) throw std::runtime_error(file + " has no attribute " + attribute);
  return found->second;
}

double Sandbox::number(const std::string& file, const std::string& attribute) const {
  const Fact value = fact(file, attribute);
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

std::string Sandbox::text(const std::string& file, const std::string& attribute) const {
  return std::get<std::string>(fact(file, attribute));
}

bool Sandbox::has(const std::string& file, const std::string& object) const {
  return has_object(open_hdf5(path(file)), object);
}

std::vector<double> Sandbox::dataset(const std::string& file, const std::string& name) const {
  return read_dataset(open_hdf5(path(file)), name);
}

std::vector<std::int64_t> Sandbox::shape(const std::string& file, const std::string& name) const {
  return dataset_shape(open_hdf5(path(file)), name);
}

}  // namespace gridsolve
