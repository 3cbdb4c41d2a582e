#include "app/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "io/text/words.hpp"
#include "solvers/errors.hpp"

#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
bool transient_shown = false;
int stdout_error = 0;

void put(std::FILE* stream, std::string_view text) {
  if (std::exchange(transient_shown, false)) put(stderr, kEraseLine);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
  if (stream == stdout && std::ferror(stream) != 0 && stdout_error == 0) stdout_error = errno;
}

}  // namespace

void print_result(std::string_view text) { put(stdout, text); }

void print_data(std::string_view text) {
  put(stdout, text);
  if (std::ferror(stdout) != 0)
    throw MachineError(fmt::format("cannot write the output: {}", std::strerror(errno)));
}

void check_results_printed() {
  if (stdout_error == 0 || stdout_error == EPIPE) return;
  throw MachineError(fmt::format("cannot write to stdout: {}", std::strerror(stdout_error)));
}

void print_warning(std::string_view message) {
  put(stderr, fmt::format("gridsolve: warning: {}\n", one_line(message)));
}

void print_error(std::string_view message) { put(stderr, fmt::format("gridsolve: {}\n", one_line(message))); }

void print_transient(std::string_view line) {
  winsize terminal{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) return;
  // A line that wraps could not be erased.
  put(stderr, terminal.ws_col > 0 ? line.substr(0, terminal.ws_col - 1) : line);
  transient_shown = true;
}

}  // namespace gridsolve
