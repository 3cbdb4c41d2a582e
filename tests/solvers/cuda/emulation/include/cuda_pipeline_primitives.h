// Stands in for the Toolkit's header. See emulation.hpp.
#pragma once

#include <cstddef>

// The target is poisoned at once, and gets its value only when the thread waits for a committed copy.
void __pipeline_memcpy_async(void* shared, const void* global, std::size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(std::size_t batches);
