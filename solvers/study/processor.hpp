// What the operating system says of the processor, and where threads run on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gridsolve {

std::string processor_name();

// The physical core of each logical CPU, named by the lowest CPU on it.
std::vector<int> cores_of_cpus();

// The CPU that each thread of an OpenMP team is on now.
std::vector<int> cpus_of_threads(int threads);

// A warning if threads share a CPU, or share a core while another has none.
std::optional<std::string> crowding(const std::vector<int>& cpus, const std::vector<int>& cores);

}  // namespace gridsolve
