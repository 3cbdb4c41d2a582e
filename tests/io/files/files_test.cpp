#include <gmock/gmock.h>

#include "io/files/fingerprint.hpp"
#include "io/files/memory.hpp"
#include "io/files/output_file.hpp"
#include "solvers/errors.hpp"
#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr unsigned char kNew[] = {'n', 'e', 'w'};

TEST(OutputFile, GivesANameToOneHolderAtATime) {
  const Sandbox box;
  {
    const OutputFile first(box.path("a.h5"), Existing::kRefuse);
    EXPECT_THAT([&] { OutputFile(box.path("a.h5"), Existing::kReplace); },
                ThrowsMessage<InputError>(HasSubstr("another run")));
    EXPECT_EQ(OutputFile(box.path("a.h5"), Existing::kAvoid).path(), box.path("a-2.h5"));
  }
  EXPECT_THAT(box.files(), ElementsAre());
}

TEST(OutputFile, StepsAsideForAFileThatAppearsMeanwhile) {
  const Sandbox box;
  {
    OutputFile file(box.path("a.h5"), Existing::kRefuse);
    box.write("a.h5", "theirs");
    file.write(kNew);
  }
  EXPECT_EQ(box.read("a.h5"), "theirs");
  EXPECT_EQ(box.read("a-2.h5"), "new");
  EXPECT_THAT(box.files(), ElementsAre("a-2.h5", "a.h5"));
}

TEST(OutputFile, ReplacesThroughALinkAndKeepsThePermissions) {
  const Sandbox box;
  const fs::perms mine = fs::perms::owner_read | fs::perms::owner_write;
  box.write("store/a.h5", "old");
  permissions(box.path("store/a.h5"), mine);
  create_symlink(box.path("store/a.h5"), box.path("link.h5"));
  OutputFile(box.path("link.h5"), Existing::kReplace).write(kNew);
  EXPECT_EQ(box.read("store/a.h5"), "new");
  EXPECT_EQ(status(box.path("store/a.h5")).permissions(), mine);
}

TEST(OutputFile, ClearsWhatAKilledRunLeft) {
  const Sandbox box;
  box.write(".a.h5.lock", "");
  box.write(".a.h5.partial", "half a file");
  OutputFile(box.path("a.h5"), Existing::kRefuse).write(kNew);
  EXPECT_THAT(box.files(), ElementsAre("a.h5"));
  EXPECT_EQ(box.read("a.h5"), "new");
}

TEST(OutputFile, KnowsWhenTheDiskIsTooSmall) {
  const Sandbox box;
  EXPECT_THAT([&] { OutputFile(box.path("a.h5"), Existing::kRefuse).require_space(1e18); },
              ThrowsMessage<MachineError>(HasSubstr("it needs 1 EB")));
}

TEST(Fingerprint, IsTheCrc32OfTheWholeFile) {
  const Sandbox box;
  box.write("check", "123456789");
  box.write("long", std::string(1'000'000, 'a'));
  EXPECT_EQ(fingerprint(box.path("check")), "9 bytes, crc32 cbf43926");
  EXPECT_EQ(fingerprint(box.path("long")), "1000000 bytes, crc32 dc25bfbc");
}

TEST(MemoryRoom, IsTheLeastThatTheMachineAndAnyEnclosingCgroupLeave) {
  const Sandbox box;
  box.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(memory_room(box.path("")).bytes, 8000 * 1024);

  box.write("proc/self/cgroup", "4:memory:/old\n0::/job/step\n");
  box.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  box.write("sys/fs/cgroup/job/memory.max", "5000\n");
  box.write("sys/fs/cgroup/job/memory.current", "4000\n");
  box.write("sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 200\nactive_file 30\n");
  EXPECT_EQ(memory_room(box.path("")).bytes, 1230);
  EXPECT_EQ(memory_room(box.path("")).limit, "the cgroup limit");

  box.write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "700\n");
  EXPECT_EQ(memory_room(box.path("")).bytes, 700);
}

}  // namespace
}  // namespace gridsolve
