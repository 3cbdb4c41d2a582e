// The command line. This is the only file that knows CLI11.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <map>

#include "app/console.hpp"
#include "app/inspect_command.hpp"
#include "app/machine_command.hpp"
#include "app/ranks.hpp"
#include "app/run_command.hpp"
#include "app/verify_command.hpp"
#include "io/config/values.hpp"
#include "io/text/words.hpp"
#include "layouts/all.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

constexpr int kMachineFailed = 1, kBadInput = 2;

// A flag that stands for one key of the config.
struct KeyFlag {
  const char *names, *key, *value;
  std::string help;
};

const KeyFlag kKeyFlags[] = {
    {"--method", "solver.method", "NAME", "multigrid (default), jacobi, gauss-seidel, red-black or sor"},
    {"--omega", "solver.omega", "W|auto", "The relaxation factor; sor is red-black with auto"},
    {"--precision", "solver.precision", "NAME", "float64 (default) or float32"},
    {"--stop", "solver.stop", "NORM", "residual (default), max-change, mean-change or l2-change"},
    {"--tolerance", "solver.tolerance", "T", "Stop below this; by default, once the answer is right"},
    {"--max-iterations", "solver.max_iterations", "N", "Give up after so many, with exit status 3"},
    {"--check-every", "solver.check_every", "N", "Iterations between checks of the norm"},
    {"--sweeps", "solver.sweeps", "N", "Exactly so many iterations, and no stopping test"},
    {"--backend", "execution.backend", "NAME", "cpu (default) or cuda"},
    {"--threads", "execution.threads", "N", "By default OMP_NUM_THREADS, else every usable core"},
    {"--layout", "execution.layout", "NAME",
     fmt::format("{}; by default {}", fmt::join(kLayoutNames, ", "), ExecutionSettings{}.layout)},
    {"--block", "execution.block", "WxH|auto", "The block shape; for row-major, the tile of work"},
    {"--fuse", "execution.fuse", "N|auto", "Sweeps per trip through memory; 1 works on the layout itself"},
    {"--partition", "execution.partition", "NAME",
     "A thread gets a rectangle (tiles) or block rows (strips)"},
    {"--coefficients", "execution.coefficients", "NAME", "auto, or stored: arrays even on a uniform problem"},
    {"--simd", "execution.simd", "NAME", "auto, scalar, or a name that `gridsolve machine` lists"},
    {"--cuda-threads", "execution.cuda_threads", "WxH|auto", "The shape of a CUDA thread block"},
    {"-o,--output", "output.file", "FILE.h5", "By default a fresh name made from the config's"},
    {"--png", "output.png", "FILE.png", "Also draw the field"},
    {"--checkpoint-seconds", "output.checkpoint_seconds", "S", "Time between checkpoints: 600; 0 for none"},
};

constexpr const char* kRunFooter =
    R"(Flags beat --set, which beats the file. Pairs are x first, and one number means a square.

Examples:
  gridsolve run                                      the built-in plate, to plate.h5
  gridsolve run wall.yaml -o wall.h5 --png wall.png
  gridsolve run wall.yaml --size 400x200 --set parameters.r=0.2
  gridsolve run --size 4096 --method jacobi --sweeps 200 --layout morton --repeat 5 --no-field
  gridsolve run --resume wall.h5                     carry on after Ctrl-C or a kill

Exit status: 0 done; 1 the machine failed; 2 bad input, nothing written; 3 did not converge, file
written; 128+N stopped by signal N, file written and resumable.)";

constexpr const char* kFooter = R"(Examples:
  gridsolve run wall.yaml -o wall.h5
  gridsolve inspect wall.h5
  gridsolve run --help)";

// The flags of `run`. Values stay text here, so that the config's reader judges them.
class RunFlags {
 public:
  explicit RunFlags(CLI::App& run) {
    run.footer(kRunFooter);
    run.add_option("config", options_.config, "The problem; by default a built-in plate of 1024x1024 nodes")
        ->type_name("CONFIG.yaml");
    run.add_option("--size", size_, "The grid's columns and rows")->type_name("WxH");
    run.add_option("--set", assignments_, "Change any key of the config; no value removes it")
        ->type_name("KEY.PATH=VALUE")
        ->allow_extra_args(false)
        ->take_all();
    run.add_option("--resume", options_.resume, "Carry on from a result file, and in it unless -o is given")
        ->type_name("FILE.h5");
    run.add_option("--repeat", repeat_, "Time N solves from the same start, after a warm-up")->type_name("N");
    run.add_flag("--dry-run", options_.dry_run, "Print the resolved config and the memory it needs");
    run.add_flag("-q,--quiet", options_.quiet, "Print only warnings and errors");
    for (const KeyFlag& flag : kKeyFlags) {
      std::string section(flag.key, std::string_view(flag.key).find('.'));
      section[0] += 'A' - 'a';
      CLI::Option* option = run.add_option(flag.names, values_[flag.key], flag.help);
      keyed_.emplace_back(option->type_name(flag.value)->group(section), flag.key);
    }
    run.add_flag("--tune", options_.tune, "Time the settings left open, use the fastest, and print them")
        ->group("Execution");
    run.add_flag("--no-field", no_field_, "Leave /u out of the file")->group("Output");
    run.add_flag("--force", options_.force, "Replace files that exist")->group("Output");
  }

  RunOptions options() const {
    RunOptions options = options_;
    std::vector<Override>& overrides = options.overrides;
    for (const std::string& assignment : assignments_) overrides.push_back(set_override(assignment));
    if (size_) std::ranges::copy(size_overrides(*size_), std::back_inserter(overrides));
    for (const auto& [option, key] : keyed_) {
      if (option->count() > 0) overrides.push_back(flag_override(option->get_name(), key, values_.at(key)));
    }
    if (no_field_) overrides.push_back(flag_override("--no-field", "output.field", "false"));
    options.repeat = read_count(flag_override("--repeat", "", repeat_).value, {}, 1, 1'000'000);
    return options;
  }

 private:
  RunOptions options_;
  std::optional<std::string> size_;
  std::string repeat_ = "1";
  std::vector<std::string> assignments_;
  std::map<std::string, std::string> values_;
  std::vector<std::pair<const CLI::Option*, std::string>> keyed_;
  bool no_field_ = false;
};

void add_inspect_flags(CLI::App& inspect, InspectOptions& options) {
  inspect.add_option("files", options.files, "Result files")->type_name("FILE.h5")->required()->take_all();
  inspect.add_option("--format", options.format, "csv and json hold every attribute")
      ->transform(CLI::IsMember({"text", "csv", "json"}, CLI::ignore_case));
  inspect.add_flag("--rank", options.rank, "Sort the runs of each size, fastest first");
  inspect.add_flag("--compare", options.compare,
                   "Exit with 1 unless runs of one problem gave the same field");
  inspect
      .add_option("--machine", options.machine, "Place runs under the ceilings from `machine --format json`")
      ->type_name("FILE.json");
  inspect.add_option("--png", options.png, "Draw the field of one file")->type_name("OUT.png");
  inspect.add_flag("--force", options.force, "Replace a picture that exists");
}

// Names the first word that nothing took, and what may have been meant.
std::string unexpected_word(const CLI::App& app) {
  const std::vector<std::string> words = app.remaining(true);
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const std::string word = words.front().substr(0, words.front().find('='));
  std::vector<std::string> names;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      if (option->nonpositional()) names.push_back(option->get_name());
    }
    return "unknown flag " + excerpt(word) + "; " + suggest(word, {names.begin(), names.end()});
  }
  if (&command != &app) return "unexpected argument " + excerpt(words.front());
  for (const CLI::App* each : app.get_subcommands({})) names.push_back(each->get_name());
  return "unknown command " + excerpt(word) + "; " + suggest(word, {names.begin(), names.end()});
}

int dispatch(int count, char** arguments) {
  CLI::App app("Steady diffusion on a 2D grid: -div(k grad u) + c u = f", "gridsolve");
  app.footer(kFooter);
  app.set_version_flag("--version", "gridsolve " GRIDSOLVE_VERSION);
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();
  app.get_formatter()->column_width(32);

  CLI::App& run = *app.add_subcommand("run", "Solve one problem and write one HDF5 file");
  RunFlags run_flags(run);

  CLI::App& inspect = *app.add_subcommand("inspect", "Summarise one result file, or tabulate several");
  InspectOptions inspect_options;
  add_inspect_flags(inspect, inspect_options);

  CLI::App& machine = *app.add_subcommand("machine", "Show what this machine has, and measure its ceilings");
  std::string machine_format = "text";
  machine.add_option("--format", machine_format, "json is what `inspect --machine` and the plots read")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case));

  CLI::App& verify =
      *app.add_subcommand("verify", "Check every layout, method and precision against the reference");
  std::string backend = "cpu";
  bool quick = false;
  verify.add_option("--backend", backend, "cpu by default")
      ->transform(CLI::IsMember({"cpu", "cuda"}, CLI::ignore_case));
  verify.add_flag("--quick", quick, "Only a sample of the trials");

  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    throw InputError(unexpected_word(app));
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  if (run) return run_command(run_flags.options());
  if (inspect) return inspect_command(inspect_options);
  if (machine) return machine_command(machine_format);
  if (verify) return verify_command(backend == "cuda" ? BackendKind::kCuda : BackendKind::kCpu, quick);
  std::cerr << app.help();
  return kBadInput;
}

}  // namespace
}  // namespace gridsolve

int main(int count, char** arguments) {
  using namespace gridsolve;
  try {
    if (!join_ranks({arguments, arguments + count})) return 0;
    const int status = dispatch(count, arguments);
    if (status == 0) check_results_printed();
    release_ranks();
    return status;
  } catch (const InputError& error) {
    print_error(error.what());
    return abandon_ranks(kBadInput);
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return abandon_ranks(kMachineFailed);
}
