#pragma once

#include <gtest/gtest.h>

#include "solvers/cuda/backend.hpp"
#include "solvers/reference/verify.hpp"
#include "tests/solvers/cuda/emulation/emulation.hpp"

namespace gridsolve {

inline const ExecutionSettings kOnCuda{.backend = BackendKind::kCuda};

// Gives each test a fresh emulated GPU, and sees that it frees what it took.
class Emulated : public testing::Test {
 protected:
  Emulated() {
    machine = {};
    record = {};
  }
  ~Emulated() override { EXPECT_EQ(record.bytes_held, 0); }

  emulation::Machine& machine = emulation::machine();
  emulation::Record& record = emulation::record();
};

}  // namespace gridsolve
