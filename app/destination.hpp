// The names that a run writes to. They are all reserved before it solves.
#pragma once

#include <optional>

#include "app/job.hpp"
#include "io/files/output_file.hpp"

namespace gridsolve {

class Destination {
 public:
  // Throws if a name is taken, is an input of the job, or cannot be written.
  explicit Destination(const Job& job);

  OutputFile& result() { return *result_; }
  // The result file itself, unless that would lose an earlier one before the run has ended.
  OutputFile& checkpoint() { return beside_ ? *beside_ : *result_; }
  OutputFile* picture() { return picture_ ? &*picture_ : nullptr; }

  bool resumes_in_place() const { return in_place_; }
  // For once the result is written.
  void remove_checkpoint();

 private:
  void reserve_result(const Job& job);

  std::optional<OutputFile> result_, beside_, picture_;
  bool in_place_ = false;
};

}  // namespace gridsolve
