// Blocks, warps, barriers, shuffles and asynchronous copies.
#include "tests/solvers/cuda/emulation/threads.hpp"

#include <cuda_pipeline_primitives.h>
#include <sanitizer/asan_interface.h>
#include <ucontext.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "layouts/buffer.hpp"
#include "tests/solvers/cuda/emulation/emulation.hpp"

alignas(16) double dynamic_shared_memory[gridsolve::emulation::kMostSharedBytes / sizeof(double)];

namespace gridsolve::emulation {
namespace {

constexpr int kLanes = 32;
constexpr Index kStackBytes = 128 << 10;

void require(bool condition, const char* otherwise) {
  if (condition) return;
  std::fprintf(stderr, "emulated GPU: %s\n", otherwise);
  std::abort();
}

// swapcontext() makes a system call each time, and a test switches a hundred million times.
using Context = std::array<void*, 5>;

[[gnu::noinline, gnu::no_sanitize_address]] void jump(Context& to) { __builtin_longjmp(to.data(), 1); }

[[gnu::noinline, gnu::no_sanitize_address]] void switch_context(Context& from, Context& to) {
  if (__builtin_setjmp(from.data()) == 0) jump(to);
}

enum class State { kReady, kAtWarpBarrier, kAtBlockBarrier, kDone };

struct Copy {
  void* shared;
  const void* global;
  std::size_t bytes;
};

struct Thread {
  Context context = {};
  Buffer<char> stack{kStackBytes};
  State state = State::kDone;
  dim3 index;
  int rank = 0;
  std::vector<Copy> started, committed;
  // A lane may reach the next shuffle before another has read this one's value, so they alternate.
  std::array<std::uint64_t, 2> offered = {};
  int shuffles = 0;
};

std::deque<Thread> threads;  // kept from launch to launch
int block_size = 0;
Thread* current = nullptr;
Context scheduler;
const std::function<void()>* kernel = nullptr;
std::map<std::pair<const char*, int>, bool> ignored_at;

void pause_as(State state) {
  current->state = state;
  switch_context(current->context, scheduler);
}

void serve() {
  for (;;) {
    pause_as(State::kDone);
    (*kernel)();
  }
}

// Gives a new thread its stack, and runs it up to its first pause.
[[gnu::noinline, gnu::no_sanitize_address]] void start(Thread& thread) {
  ucontext_t entry;
  getcontext(&entry);
  entry.uc_stack = {thread.stack.data(), 0, kStackBytes};
  entry.uc_link = nullptr;
  makecontext(&entry, serve, 0);
  current = &thread;
  if (__builtin_setjmp(scheduler.data()) == 0) setcontext(&entry);
}

std::vector<int> in_order(int count) {
  static std::minstd_rand random(1);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (machine().schedule == Schedule::kReverse) std::ranges::reverse(order);
  if (machine().schedule == Schedule::kShuffled) std::ranges::shuffle(order, random);
  return order;
}

// A warp runs as far ahead of the others as it may: to the block's next barrier, or to its end.
void run_warp(std::span<Thread* const> lanes) {
  for (;;) {
    std::size_t waiting = 0;
    for (Thread* lane : lanes) {
      if (lane->state == State::kDone) continue;
      current = lane;
      threadIdx = lane->index;
      switch_context(scheduler, lane->context);
      waiting += lane->state == State::kAtWarpBarrier ? 1 : 0;
    }
    if (waiting == 0) return;
    require(waiting == lanes.size(), "only part of a warp came to a shuffle or __syncwarp");
  }
}

void run_block() {
  std::vector<std::vector<Thread*>> warps(ceil_div(block_size, kLanes));
  for (const int rank : in_order(block_size)) {
    Thread& thread = threads[rank];
    thread.state = State::kReady;
    thread.rank = rank;
    thread.index = {rank % blockDim.x, rank / blockDim.x};
    thread.shuffles = 0;
    warps[rank / kLanes].push_back(&thread);
  }
  for (;;) {
    for (const int warp : in_order(std::ssize(warps))) run_warp(warps[warp]);
    const auto done =
        std::ranges::count(threads.begin(), threads.begin() + block_size, State::kDone, &Thread::state);
    if (done == block_size) return;
    require(done == 0, "only part of a block came to __syncthreads");
  }
}

void barrier(State state, const char* file, int line) {
  const auto [place, is_new] = ignored_at.try_emplace({file, line});
  if (is_new) {
    const std::string name = std::string(file) + ":" + std::to_string(line);
    record().barriers.insert(name);
    place->second = name == machine().ignored_barrier;
  }
  if (!place->second) pause_as(state);
}

}  // namespace

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  block_size = blockDim.x * blockDim.y;
  kernel = &thread;
  ignored_at.clear();
  while (std::ssize(threads) < block_size) start(threads.emplace_back());

  ASAN_POISON_MEMORY_REGION(dynamic_shared_memory, kMostSharedBytes);
  ASAN_UNPOISON_MEMORY_REGION(dynamic_shared_memory, config.dynamicSmemBytes);
  for (const int block : in_order(gridDim.x)) {
    blockIdx = block;
    std::memset(dynamic_shared_memory, kPoison, config.dynamicSmemBytes);
    run_block();
  }
}

}  // namespace gridsolve::emulation

using namespace gridsolve::emulation;

void __syncthreads(const char* file, int line) { barrier(State::kAtBlockBarrier, file, line); }
void __syncwarp(const char* file, int line) { barrier(State::kAtWarpBarrier, file, line); }

std::uint64_t emulated_shuffle(unsigned mask, std::uint64_t bits, int distance) {
  const int rank = current->rank, lane = rank % kLanes, turn = current->shuffles++ % 2;
  const int lanes = std::min(kLanes, block_size - (rank - lane)), source = lane + distance;
  require(mask == 0xffffffff >> (kLanes - lanes), "a shuffle's mask is not the lanes of its warp");
  current->offered[turn] = bits;
  pause_as(State::kAtWarpBarrier);
  if (source < 0 || source >= kLanes) return bits;
  return source < lanes ? threads[rank + distance].offered[turn] : ~std::uint64_t{0};
}

void __pipeline_memcpy_async(void* shared, const void* global, std::size_t bytes) {
  const auto misplaced =
      (reinterpret_cast<std::uintptr_t>(shared) | reinterpret_cast<std::uintptr_t>(global)) % bytes;
  require(misplaced == 0, "an asynchronous copy is misaligned");
  std::memset(shared, kPoison, bytes);
  current->started.push_back({shared, global, bytes});
}

void __pipeline_commit() {
  current->committed.insert(current->committed.end(), current->started.begin(), current->started.end());
  current->started.clear();
}

void __pipeline_wait_prior(std::size_t batches) {
  require(batches == 0, "only waiting for all copies is emulated");
  for (const Copy& copy : current->committed) std::memcpy(copy.shared, copy.global, copy.bytes);
  current->committed.clear();
}
