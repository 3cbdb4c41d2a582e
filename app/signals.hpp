#pragma once

namespace gridsolve {

// From here on, a signal that asks the run to stop is only noted, so that the run can save its state first.
void catch_stop_signals();

// The first such signal, or 0.
int stop_signal();

}  // namespace gridsolve
