#include "app/run_command.hpp"

#include <fmt/core.h>

#include <cstring>

#include "app/console.hpp"
#include "app/destination.hpp"
#include "app/progress.hpp"
#include "app/ranks.hpp"
#include "app/report.hpp"
#include "app/signals.hpp"
#include "app/summary.hpp"
#include "app/tuning.hpp"
#include "io/config/yaml.hpp"
#include "io/picture/picture.hpp"
#include "io/result/format.hpp"
#include "io/text/words.hpp"
#include "solvers/mpi/backend.hpp"
#include "solvers/mpi/world.hpp"
#include "solvers/study/counters.hpp"
#include "solvers/study/meter.hpp"
#include "solvers/transposed.hpp"

namespace gridsolve {
namespace {

constexpr int kNotConverged = 3, kStoppedBySignal = 128;

void dry_run(const Job& job) {
  const double needed = bytes_needed(job.config, job.transposes());
  print_result(fmt::format("{}# memory needed: {} ({:.0f} bytes){}\n", emit_yaml(job.config.resolved),
                           format_bytes(needed), needed, mpi::world().size > 1 ? " a rank" : ""));
  for (const auto& [key, fingerprint] : job.fingerprints) {
    print_result(fmt::format("# {}: {}\n", key, std::get<std::string>(fingerprint)));
  }
  if (const auto shortage = memory_shortage(needed)) print_warning(*shortage);
}

BackendPlan plan_for(const Job& job, const System& system) {
  const BackendPlan plan = plan_backend(system, job.config.solver, job.config.execution);
  return job.options.tune ? tuned(job, system, plan) : plan;
}

// One job, from its equations to its files.
class Run {
 public:
  Run(const Job& job, Destination& destination)
      : job_(job),
        destination_(destination),
        discretisation_(job.config.problem),
        plan_(plan_for(job, discretisation_)),
        seconds_planning_(since_start_.seconds()),
        seconds_io_(job.seconds_reading) {}

  int perform() {
    if (job_.finished()) return finish(without_solving(job_.earlier->outcome(), prepare_backend()));
    const Index repeat = job_.options.repeat;
    Outcome outcome = solve_once();
    for (Index i = 0; repeat > 1 && i < repeat && outcome.status != Status::kInterrupted; ++i) {
      if (i == 0) timings_.clear();  // that was the warm-up
      outcome = solve_once();
    }
    return finish(outcome);
  }

 private:
  // As the back end holds it.
  const System& system() const {
    return job_.transposes() ? static_cast<const System&>(transposed_) : discretisation_;
  }

  FieldReader reader() const {
    const FieldReader stored = [this](Rect area, double* values) { backend_->read(area, values); };
    return job_.transposes() ? transposed(stored) : stored;
  }

  FieldWriter writer() {
    const FieldWriter stored = [this](Rect area, const double* values) { backend_->write(area, values); };
    return job_.transposes() ? transposed(stored) : stored;
  }

  // Each solve gets a new back end, so that all start alike.
  double prepare_backend() {
    backend_.reset();
    const Stopwatch setup;
    backend_ = mpi::make_backend(system(), plan_);
    const double seconds = seconds_planning_ + setup.seconds();
    const Stopwatch reading;
    if (job_.earlier) job_.earlier->restore(job_.config.problem.grid.size, reader(), writer());
    seconds_io_ += reading.seconds();
    return seconds;
  }

  Outcome without_solving(Outcome outcome, double seconds_setup) {
    timings_ = {{seconds_setup, 0}};
    outcome.residual = relative_residual(*backend_);
    return outcome;
  }

  Outcome solve_once() {
    const double seconds_setup = prepare_backend(), earlier_io = seconds_io_;
    const Outcome start = job_.so_far();
    if (stop_signal() != 0) return without_solving(start, seconds_setup);
    const auto paused = [&] { return seconds_io_ - earlier_io; };  // for checkpoints
    const Stopwatch watch;
    Progress progress(job_.config.solver.stop, start.iterations);
    Monitor monitor;
    monitor.proceed = [&](const Outcome& so_far, std::optional<double> remaining) {
      if (stop_signal() != 0) return false;
      if (!job_.options.quiet) progress.show(so_far, remaining);
      if (checkpoint_is_due()) checkpoint(so_far, {seconds_setup, watch.seconds() - paused()});
      return true;
    };
    monitor.require_memory = require_multigrid_memory;
    monitor.warn = [&, first = !std::exchange(warned_, true)](const std::string& message) {
      if (first) print_warning(message);
    };
    const Meter meter(backend_->execution());
    Outcome outcome = solve(system(), *backend_, job_.config.solver, monitor, start);
    readings_ = meter.read();
    if (outcome.status == Status::kInterrupted) timings_.clear();
    timings_.push_back({seconds_setup + outcome.seconds_setup, outcome.seconds_solve - paused()});
    return outcome;
  }

  bool checkpoint_is_due() const {
    const double interval = job_.config.output.checkpoint_seconds;
    return interval > 0 && since_checkpoint_.seconds() >= interval;
  }

  void checkpoint(Outcome so_far, Timing timing) {
    const Stopwatch watch;
    so_far.status = Status::kInterrupted;
    so_far.residual = relative_residual(*backend_);
    Report report =
        make_report(job_, discretisation_, *backend_, reader(), so_far, {&timing, 1}, seconds_io_);
    write_report(report, destination_.checkpoint());
    seconds_io_ += watch.seconds();
    since_checkpoint_ = {};
  }

  void add_counters(Report& report) {
    report.machine.merge(readings_.machine);
    report.counters.merge(readings_.counters);
    report.counters.merge(model_counters({system(), plan_, report.execution, report.outcome,
                                          std::get<double>(report.counters.at("seconds_solve")),
                                          number_in(report.machine, "ranks") > 1}));
  }

  int finish(const Outcome& outcome) {
    const bool interrupted = outcome.status == Status::kInterrupted;
    Report report = make_report(job_, discretisation_, *backend_, reader(), outcome, timings_, seconds_io_);
    add_counters(report);
    OutputFile& file = interrupted ? destination_.checkpoint() : destination_.result();
    const std::filesystem::path wanted = file.path();
    write_report(report, file);
    if (file.path() != wanted) {
      print_warning(fmt::format("{} appeared meanwhile, so the result is in {}", wanted.string(),
                                file.path().string()));
    }
    std::vector files{file.path()};
    if (!interrupted) destination_.remove_checkpoint();
    if (OutputFile* picture = destination_.picture(); picture != nullptr && !interrupted) {
      picture->write(draw_png(job_.config.problem.grid, report.field));
      files.push_back(picture->path());
    }
    if (readings_.warning) print_warning(*readings_.warning);
    if (!job_.options.quiet) print_result(summary_of(report, files));
    return announce(outcome, file.path());
  }

  // Says why the exit status is not 0, and returns it.
  int announce(const Outcome& outcome, const std::filesystem::path& file) {
    if (outcome.status == Status::kInterrupted) {
      const std::filesystem::path& result = destination_.result().path();
      print_error(
          fmt::format("stopped by SIG{} after iteration {}; carry on with: gridsolve run --resume {}{}",
                      sigabbrev_np(stop_signal()), outcome.iterations, shell_word(file),
                      file == result ? "" : fmt::format(" -o {} --force", shell_word(result))));
      return kStoppedBySignal + stop_signal();
    }
    if (outcome.status != Status::kNotConverged) return 0;
    print_error(
        fmt::format("did not converge: {}; {} is marked not-converged", outcome.reason, file.string()));
    return kNotConverged;
  }

  const Job& job_;
  Destination& destination_;
  Stopwatch since_start_, since_checkpoint_;
  Discretisation discretisation_;
  TransposedSystem transposed_{discretisation_};
  BackendPlan plan_;
  std::unique_ptr<Backend> backend_;
  double seconds_planning_, seconds_io_;
  std::vector<Timing> timings_;
  Readings readings_;
  bool warned_ = false;
};

}  // namespace

int run_command(RunOptions options) {
  Job job = read_job(std::move(options));
  if (job.options.dry_run) {
    take_fingerprints(job);
    dry_run(job);
    return 0;
  }
  enlist_ranks(job);
  take_fingerprints(job);
  catch_stop_signals();
  Destination destination(job);
  if (job.adds_nothing() && destination.resumes_in_place()) {
    const Outcome& outcome = job.earlier->outcome();
    if (!job.options.quiet) {
      print_result(fmt::format("{} is already {} after {} iterations, and is left as it is\n",
                               job.earlier->path().string(), status_name(outcome.status),
                               outcome.iterations));
    }
    return 0;
  }
  return Run(job, destination).perform();
}

}  // namespace gridsolve
