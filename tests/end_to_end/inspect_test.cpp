// `inspect`, --tune and the counters in the file.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "io/hdf5/handle.hpp"
#include "tests/end_to_end/support/sandbox.hpp"

namespace gridsolve {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string kRun = "gridsolve run --size 60x40 --method jacobi --sweeps 8 --threads 1 --quiet ";

TEST(Inspect, SummarisesOneFileAndTabulatesSeveral) {
  const Sandbox box;
  ASSERT_EQ(box.shell(kRun + "--block 16x8 -o a.h5 && " + kRun + "--layout morton --fuse 1 -o b.h5").status,
            0);
  const std::string summary = box.gridsolve("inspect a.h5").out;
  EXPECT_THAT(summary, ContainsRegex("block +16x8\n"));
  EXPECT_THAT(summary, ContainsRegex("\nmodelled +arithmetic_intensity"));
  EXPECT_THAT(box.gridsolve("inspect a.h5 b.h5").out,
              ContainsRegex("blocked +16x8 .*a.h5\n.*morton.*b.h5\n"));

  const std::string csv = box.gridsolve("inspect a.h5 b.h5 --format csv").out;
  EXPECT_EQ(std::ranges::count(csv, '\n'), 3);
  EXPECT_THAT(csv, HasSubstr("\na.h5,completed,60x40,jacobi,float64,cpu,blocked,16x8,1,"));
  const std::string header = "," + csv.substr(0, csv.find('\n')) + ",";
  for (const auto& counter : box.attributes("a.h5", "counters")) {
    EXPECT_THAT(header, HasSubstr("," + counter.first + ","));
  }
}

TEST(Inspect, KeepsChosenNamesAsText) {
  const Sandbox box;
  ASSERT_EQ(box.shell(kRun + R"(--set 'probes={"=1+1, \"p\"": [0.5, 0.5]}' -o '=a,b.h5' && cp ./=a,b.h5 007)")
                .status,
            0);
  const std::string csv = box.gridsolve("inspect '=a,b.h5' 007 --format csv").out;
  EXPECT_THAT(csv, HasSubstr(R"(,"probes.=1+1, ""p""",)"));
  EXPECT_THAT(csv, HasSubstr("\n\"./=a,b.h5\","));
  EXPECT_THAT(csv, HasSubstr("\n./007,"));
  const std::string json = box.gridsolve("inspect 007 --format json").out;
  EXPECT_THAT(json, HasSubstr(R"("file": "007")"));
  EXPECT_THAT(json, HasSubstr(R"("probes.=1+1, \"p\"": )"));
}

TEST(Inspect, NamesBadFilesAndShowsTheRest) {
  const Sandbox box;
  ASSERT_EQ(box.shell(kRun + "-o a.h5").status, 0);
  box.write("cut.h5", box.read("a.h5").substr(0, 3000));
  const Finished run = box.gridsolve("inspect cut.h5 a.h5 none.h5 --format csv");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, ContainsRegex("cut.h5: .*truncated.*\n.*none.h5: No such file"));
  EXPECT_THAT(run.out, HasSubstr("\na.h5,"));
  EXPECT_THAT(box.gridsolve("inspect a.h5 --machine a.h5").err,
              HasSubstr("a.h5: not what `gridsolve machine"));
  EXPECT_EQ(box.gridsolve("inspect a.h5 >/dev/full").status, 1);
}

TEST(Inspect, DrawsThePictureThatTheRunDrew) {
  const Sandbox box;
  ASSERT_EQ(box.shell(kRun + "-o a.h5 --png run.png && " + kRun + "-o bare.h5 --no-field").status, 0);
  ASSERT_EQ(box.gridsolve("inspect a.h5 --png a.png").status, 0);
  EXPECT_TRUE(box.read("a.png") == box.read("run.png"));
  EXPECT_EQ(box.gridsolve("inspect a.h5 --png a.png").status, 2);
  EXPECT_EQ(box.gridsolve("inspect a.h5 --png a.h5 --force").status, 2);
  EXPECT_THAT(box.gridsolve("inspect bare.h5 --png b.png").err, HasSubstr("--no-field"));
}

TEST(Inspect, ComparisonNoticesOneBit) {
  const Sandbox box;
  ASSERT_EQ(box.shell(kRun + "-o a.h5 && " + kRun + "--layout morton --block 7 -o b.h5 && " + kRun +
                      "--sweeps 9 -o other.h5")
                .status,
            0);
  EXPECT_THAT(box.gridsolve("inspect a.h5 b.h5 other.h5 --compare").out,
              HasSubstr("agree; pairs compared: 1\n"));

  std::vector<double> u = box.dataset("b.h5");
  u[38 * 60 + 30] = std::nextafter(u[38 * 60 + 30], 1);
  {
    const auto lock = lock_hdf5();
    const Handle file(H5Fopen(box.path("b.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    H5Dwrite(Handle(H5Dopen2(file, "u", H5P_DEFAULT)), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
             u.data());
  }
  const Finished run = box.gridsolve("inspect a.h5 b.h5 --compare");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("b.h5 differs from a.h5"));
}

TEST(Counters, SayWhereThreadsRanAndWarnOfASharedCore) {
  const Sandbox box;
  EXPECT_EQ(box.shell(kRun + "-o a.h5").err, "");
  const Finished crowded = box.shell("OMP_PROC_BIND=primary " + kRun + "--threads 2 -o b.h5");
  EXPECT_THAT(crowded.err, HasSubstr("2 threads shared 1 core"));
  const auto cpus = std::get<std::vector<double>>(box.attributes("b.h5", "machine").at("thread_cpus"));
  EXPECT_THAT(cpus, testing::ElementsAre(cpus.at(0), cpus.at(0)));
  EXPECT_NE(number_in(box.attributes("a.h5", "counters"), "cycles"), 0);
}

TEST(Counters, AreModelledForTheDefaultRun) {
  const Sandbox box;
  ASSERT_EQ(box.gridsolve("run --size 200 --threads 2 -o a.h5").status, 0);
  for (const std::string name : {"flops", "bytes", "arithmetic_intensity", "halo_bytes"}) {
    EXPECT_GT(box.number("a.h5", "counters/" + name), 0) << name;
  }
  EXPECT_GE(box.number("a.h5", "counters/shared_cache_lines"), 0);
  EXPECT_THAT(std::get<std::vector<double>>(box.attributes("a.h5", "counters").at("seconds_per_thread")),
              testing::ElementsAre(testing::Gt(0), testing::Gt(0)));
}

TEST(Tune, PrintsFlagsThatGiveTheSameRun) {
  const Sandbox box;
  const std::string run = "run --size 90 --method red-black --sweeps 10 --threads 1 ";
  const Finished tuned = box.gridsolve(run + "--layout morton --tune -o a.h5");
  ASSERT_THAT(tuned.out, StartsWith("tuned      --layout morton --block ")) << tuned;
  const std::string flags = tuned.out.substr(10, tuned.out.find('\n') - 10);
  EXPECT_THAT(flags, Not(HasSubstr("auto")));
  ASSERT_EQ(box.gridsolve(run + flags + " -o b.h5").status, 0);
  EXPECT_EQ(box.text("a.h5", "block"), box.text("b.h5", "block"));
  EXPECT_EQ(box.number("a.h5", "counters/fuse"), box.number("b.h5", "counters/fuse"));
  EXPECT_EQ(box.dataset("a.h5"), box.dataset("b.h5"));
}

}  // namespace
}  // namespace gridsolve
