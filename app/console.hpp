// All that the program prints goes through here. A stream that cannot be written never ends a run.
#pragma once

#include <string_view>

namespace gridsolve {

// To stdout, as it is.
void print_result(std::string_view text);

// The same, where the text is all that a command gives. Throws MachineError if it cannot be written.
void print_data(std::string_view text);

// Throws MachineError if some of that was lost, unless its reader had gone.
void check_results_printed();

// One line to stderr each.
void print_warning(std::string_view message);
void print_error(std::string_view message);

// A line on the terminal, which whatever is printed next overwrites. Nothing if stderr is no terminal.
void print_transient(std::string_view line);

}  // namespace gridsolve
