// A GPU on the host, for tests. The back end's own sources are compiled against the headers in include/, and
// a program that links gridsolve_cuda_emulated gets them in place of the real back end.
//
// Each CUDA thread is a coroutine that runs until its next barrier or shuffle. Shared memory and new device
// memory hold NaNs, and AddressSanitizer sees accesses past either. It shows that the code is right, and
// nothing about its speed.
#pragma once

#include <cstddef>
#include <set>
#include <string>

namespace gridsolve::emulation {

// The order of blocks in a launch, warps in a block, and lanes in a warp.
enum class Schedule { kForward, kReverse, kShuffled };

struct Machine {
  Schedule schedule = Schedule::kShuffled;

  int driver_version = 13000;  // 0: no driver
  int devices = 1;
  std::size_t memory_bytes = std::size_t{1} << 32;
  std::size_t shared_bytes_per_block = 227 << 10;

  // Makes the host crash if it touches device memory other than through CUDA. It slows every launch.
  bool guard_device_memory = false;
  int launches_until_failure = -1;   // -1: never
  std::string ignored_barrier = {};  // one of Record::barriers
};

// What the back end has done.
struct Record {
  std::set<std::string> barriers;  // "file:line"
  long launches = 0, waits = 0;
  std::size_t bytes_held = 0, bytes_downloaded = 0;
};

Machine& machine();
Record& record();

}  // namespace gridsolve::emulation
