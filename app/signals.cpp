#include "app/signals.hpp"

#include <atomic>
#include <csignal>

namespace gridsolve {
namespace {

std::atomic<int> received = 0;

void note(int signal) {
  int none = 0;
  received.compare_exchange_strong(none, signal);
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGXCPU}) std::signal(signal, note);
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  // These two become failed writes.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int stop_signal() { return received; }

}  // namespace gridsolve
