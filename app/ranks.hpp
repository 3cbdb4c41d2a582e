// Under mpirun, rank 0 runs the command as a plain process would. The other ranks print nothing, open only
// the input fields, and lend it their memory and cores.
#pragma once

#include <span>

#include "app/job.hpp"

namespace gridsolve {

// Starts MPI if a launcher started several ranks. Returns true on rank 0 or in a plain run, and false on the
// other ranks once their work is done.
bool join_ranks(std::span<char*> arguments);

// Hands the problem to as many ranks as it has work for. Throws MachineError if one, or a plain run, lacks
// the memory.
void enlist_ranks(const Job& job);

// When the command has returned.
void release_ranks();

// When it has thrown, and its message is out. Ends any other ranks, and perhaps this one with them.
int abandon_ranks(int status);

}  // namespace gridsolve
