// The ranks, and the few ways in which they talk. transport/ has the only code that knows MPI.
// Any wait on rank 0 throws if another rank has failed, so a failure cannot leave the job hanging.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace gridsolve::mpi {

struct World {
  int rank = 0, size = 1;
  int rank_on_node = 0, ranks_on_node = 1;
  int cores_on_node = 1;  // that the node's ranks may use between them
};

// A single rank, until start() is called.
const World& world();

// Throws MachineError in a build without MPI.
void start();
// Shrinks the world to the first `count` ranks, and returns whether this is one of them. All must call it.
bool keep_first(int count);
void finish();
// Ends every rank at once.
[[noreturn]] void abort(int status);

// From any rank but 0, which throws it as an InputError or a MachineError. The caller waits to be ended.
[[noreturn]] void report_failure(const std::string& message, bool bad_input);
// From any rank but 0, which raises the signal on itself.
void report_signal(int signal);

enum class Tag { kExchange, kUpward, kDownward, kRequest, kValues, kNotice };

// Messages in flight. Their memory must stay until wait() returns.
class Messages {
 public:
  Messages();
  ~Messages();

  void send(int to, Tag tag, std::span<const std::byte> bytes);
  void receive(int from, Tag tag, std::span<std::byte> bytes);
  void wait();

 private:
  struct Requests;
  std::unique_ptr<Requests> requests_;
};

// Rank 0's bytes replace those of the others, which have as many.
void broadcast(std::span<std::byte> bytes);

// Every rank gives equally many bytes, and gets those of all in the order of the ranks.
void all_gather(std::span<const std::byte> own, std::span<std::byte> all);

// What this rank has sent, and how long it has waited. Anybody may set it back.
struct Traffic {
  std::int64_t messages = 0, bytes = 0;
  double seconds_waiting = 0;
};

inline Traffic& traffic() {
  static Traffic so_far;
  return so_far;
}

template <class T>
void send(int to, Tag tag, std::span<const T> values) {
  Messages messages;
  messages.send(to, tag, as_bytes(values));
  messages.wait();
}

template <class T>
void receive(int from, Tag tag, std::span<T> values) {
  Messages messages;
  messages.receive(from, tag, as_writable_bytes(values));
  messages.wait();
}

// Each rank gives equally many values.
template <class T>
std::vector<T> all_gather(const std::vector<T>& own) {
  std::vector<T> all(own.size() * world().size);
  all_gather(as_bytes(std::span(own)), as_writable_bytes(std::span(all)));
  return all;
}

template <class T>
std::vector<T> from_each(const T& own) {
  return all_gather(std::vector<T>{own});
}

inline void barrier() { from_each(0); }

}  // namespace gridsolve::mpi
