// Full disks, short memory and contested names.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>

#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kRun = "gridsolve run --size 100 --method jacobi --sweeps 3 --quiet ";

TEST(Faults, AFailedWriteGivesOneLineAndKeepsTheEarlierFile) {
  const Sandbox box;
  ASSERT_EQ(box.shell(kRun + "-o a.h5").status, 0);
  const std::string earlier = box.read("a.h5");
  // In blocks of 512 bytes. The writes fail in the scales, in the field, and on closing.
  for (const std::size_t blocks : {std::size_t{1}, std::size_t{60}, earlier.size() / 512 - 2}) {
    const Finished failed =
        box.shell("ulimit -f " + std::to_string(blocks) + "; " + kRun + "-o a.h5 --force");
    EXPECT_EQ(failed.status, 1) << failed;
    EXPECT_EQ(failed.err, "gridsolve: a.h5: cannot write it: File too large\n");
    EXPECT_TRUE(box.read("a.h5") == earlier);
    EXPECT_THAT(box.files(), ElementsAre("a.h5"));
  }
}

TEST(Faults, AFullDiskUnderStdoutIsAFailure) {
  const Finished failed = Sandbox().gridsolve("run --dry-run >/dev/full");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("No space left"));
}

TEST(Faults, KeepsWhatExistsUnlessForced) {
  const Sandbox box;
  box.write("plate.h5", "result");
  box.write("a.png", "picture");
  EXPECT_THAT(box.shell(kRun + "-o plate.h5").err, HasSubstr("--force"));
  EXPECT_EQ(box.shell(kRun + "--png a.png").status, 2);
  EXPECT_EQ(box.shell(kRun).status, 0);
  EXPECT_EQ(box.read("plate.h5") + box.read("a.png"), "resultpicture");
  EXPECT_EQ(box.shell(kRun + "-o plate.h5 --png a.png --force").status, 0);
  EXPECT_EQ(box.dataset("plate.h5"), box.dataset("plate-2.h5"));
  EXPECT_THAT(box.files(), ElementsAre("a.png", "plate-2.h5", "plate.h5"));
}

TEST(Faults, EvenForcedItReplacesNoInputAndNothingButAFile) {
  const Sandbox box;
  ASSERT_EQ(box.shell(kRun + "-o start.h5").status, 0);
  box.write("c.yaml", "initial: {file: start.h5}\nboundary: {all: {value: 0}}\n");
  create_symlink(box.path("start.h5"), box.path("link.h5"));
  mkfifo(box.path("pipe").c_str(), 0600);
  const std::string start = box.read("start.h5");
  for (const char* outputs : {"-o start.h5", "-o link.h5", "--png ./start.h5", "-o c.yaml",
                              "-o b.h5 --png b.h5", "-o pipe", "-o ."}) {
    EXPECT_EQ(box.shell(kRun + "c.yaml --force " + outputs).status, 2) << outputs;
  }
  EXPECT_TRUE(box.read("start.h5") == start);
  EXPECT_THAT(box.files(), ElementsAre("c.yaml", "link.h5", "pipe", "start.h5"));
}

TEST(Faults, RunsThatStartTogetherNeverShareAName) {
  const Sandbox box;
  std::vector<pid_t> fresh, named;
  for (int i = 0; i < 4; ++i) {
    fresh.push_back(box.start(kRun));
    named.push_back(box.start(kRun + "-o one.h5"));
  }
  const auto succeeds = [&](pid_t process) { return box.wait(process).status == 0; };
  EXPECT_EQ(std::ranges::count_if(fresh, succeeds), 4);
  EXPECT_EQ(std::ranges::count_if(named, succeeds), 1);
  EXPECT_THAT(box.files(), ElementsAre("one.h5", "plate-2.h5", "plate-3.h5", "plate-4.h5", "plate.h5"));
}

TEST(Faults, AReaderWithALockOnTheOldFileDoesNoHarm) {
  const Sandbox box;
  ASSERT_EQ(box.shell(kRun + "-o a.h5").status, 0);
  EXPECT_EQ(box.shell("flock a.h5 " + kRun + "-o a.h5 --force").status, 0);
  EXPECT_EQ(box.shell("flock a.h5 gridsolve run --resume a.h5 --sweeps 5").status, 0);
  EXPECT_EQ(box.number("a.h5", "iterations"), 5);
}

TEST(Faults, RefusesWhatCannotFitInMemory) {
  const Sandbox box;
  const Finished huge = box.shell(kRun + "--size 1e7");
  EXPECT_EQ(huge.status, 1);
  EXPECT_THAT(huge.err, HasSubstr("not enough memory: this run needs 1.6 PB"));
#ifndef __SANITIZE_ADDRESS__  // which itself reserves terabytes
  EXPECT_THAT(box.shell("ulimit -v 400000; " + kRun + "--size 8000").err, HasSubstr("address-space limit"));
#endif
  EXPECT_THAT(box.files(), ElementsAre());
}

}  // namespace
}  // namespace gridsolve
