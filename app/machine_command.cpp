#include "app/machine_command.hpp"

#include "app/console.hpp"
#include "io/table/json.hpp"
#include "io/table/text.hpp"

namespace gridsolve {

int machine_command(const std::string& format) {
  const Machine machine = probe_machine();
  print_data(format == "json" ? json_of(machine) : machine_text(machine));
  return 0;
}

}  // namespace gridsolve
