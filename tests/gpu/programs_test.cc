// warpsan as a whole, on the programs of tests/programs.

#include <gmock/gmock.h>

#include <csignal>

#include "tests/gpu/gpu_test.h"
#include "tests/gpu/programs.h"

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using GpuProgram = GpuTest;

TEST_F(GpuProgram, ARaceIsReportedThoughTheKernelThenFaults) {
  const CheckedRun racy = CheckProgram("illegal_address", "racy");
  EXPECT_THAT(racy.err, HasSubstr("illegal memory access"));
  EXPECT_EQ(racy.Races(), RacesOf("illegal_address"));
  EXPECT_THAT(racy.Gaps(), ElementsAre("cut-short"));
  EXPECT_EQ(racy.status, 1);
  EXPECT_THAT(CheckProgram("illegal_address", "fixed").Races(), IsEmpty());
}

TEST_F(GpuProgram, KernelsThatWaitOnEachOtherOrOnTheHostFinish) {
  for (const char* name : {"wait_on_each_other", "wait_on_host", "wait_before_first_launch"}) {
    for (const char* buffer : {"96K", "384M"}) {
      const CheckedRun run = CheckProgram(name, "fixed", {"--buffer-size", buffer});
      EXPECT_EQ(run.status, 0) << name << run.err;
    }
  }
}

void ExpectToFinishAfterCollectorGets(int signal, const char* program, const char* note,
                                      int status) {
  const Process run({Built("bin/warpsan"), "--buffer-size", "96K", Built("tests/bin/programs"),
                     program, "fixed"});
  ASSERT_TRUE(run.WaitForOutput("launched")) << run.err();
  kill(run.pid(), signal);
  EXPECT_TRUE(run.WaitForOutput("finished: right")) << run.err();
  EXPECT_THAT(run.err(), HasSubstr(note));
  kill(run.pid(), SIGCONT);
  EXPECT_EQ(run.Wait(), status) << run.err();
  EXPECT_THAT(run.err(), testing::Not(HasSubstr("race on")));
}

TEST_F(GpuProgram, TheApplicationFinishesWhenTheCollectorIsKilled) {
  for (const char* program : {"long_run", "later_launches"}) {
    ExpectToFinishAfterCollectorGets(SIGKILL, program, "the collector is gone", 128 + SIGKILL);
  }
}

TEST_F(GpuProgram, TheApplicationFinishesWhenTheCollectorHangsAndTheRunFails) {
  ExpectToFinishAfterCollectorGets(SIGSTOP, "long_run", "the collector does not answer", 125);
}

TEST_F(GpuProgram, AKernelThatRecordsAHundredBuffersIsCheckedWhole) {
  const CheckedRun run = CheckProgram("long_run", "racy", {"--buffer-size", "48M"});
  EXPECT_EQ(run.Races(), RacesOf("long_run")) << run.err;
  EXPECT_EQ(run.Count("checked"), 1);
}

TEST_F(GpuProgram, TheShadowGrowsUpToTheLimitAndThenTheRunFails) {
  const CheckedRun roomy = CheckProgram("large_footprint", "racy");
  EXPECT_EQ(roomy.Races(), RacesOf("large_footprint")) << roomy.err;
  EXPECT_EQ(roomy.Count("checked"), 1);
  const CheckedRun tight = CheckProgram("large_footprint", "fixed", {"--memory-limit", "256M"});
  EXPECT_THAT(tight.Gaps(), ElementsAre("memory-limit")) << tight.err;
  EXPECT_EQ(tight.status, 125);
}

TEST_F(GpuProgram, ReadsPastTheReadShadowAreCheckedUnlessTheirDataIsOverwritten) {
  const auto check = [](const char* form, const char* read_shadow) {
    return CheckProgram("late_write", form, {"--buffer-size", "48M", "--read-shadow", read_shadow});
  };
  const CheckedRun roomy = check("racy", "8G");
  EXPECT_EQ(roomy.Races(), RacesOf("late_write")) << roomy.err;
  EXPECT_THAT(roomy.Gaps(), IsEmpty());
  const CheckedRun overwritten = check("racy", "16M");
  EXPECT_THAT(overwritten.Gaps(), ElementsAre("late-write")) << overwritten.err;
  EXPECT_EQ(overwritten.status, 125);
  const CheckedRun read_only =
      CheckProgram("late_write", "fixed", {"--memory-limit", "768M", "--require-complete"});
  EXPECT_EQ(read_only.status, 0) << read_only.err;
}

TEST_F(GpuProgram, OverwritingMarkedDataAfterAGridSyncFailsTheRun) {
  EXPECT_EQ(CheckProgram("overwrite_after_sync", "racy").Races(), RacesOf("overwrite_after_sync"));
  const CheckedRun exact = CheckProgram("overwrite_after_sync", "fixed", {"--require-complete"});
  EXPECT_EQ(exact.status, 0) << exact.err;
  const CheckedRun marked = CheckProgram("overwrite_after_sync", "fixed",
                                         {"--buffer-size", "1536K", "--read-shadow", "1M"});
  EXPECT_THAT(marked.Gaps(), ElementsAre("read-shadow")) << marked.err;
  EXPECT_EQ(marked.status, 125);
}

TEST_F(GpuProgram, TheLeastMemoryLimitIsEnoughForASmallProgram) {
  const CheckedRun run = CheckProgram("runtime_calls", "fixed", {"--memory-limit", "64M"});
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST_F(GpuProgram, WarpsMayStoreCopiesOfAMatrix) {
  const CheckedRun copies = CheckProgram("matrix_copies", "fixed");
  if (copies.out == "no stmatrix\n") GTEST_SKIP() << "this GPU has no stmatrix";
  EXPECT_EQ(copies.status, 0) << copies.err;
  EXPECT_EQ(CheckProgram("matrix_copies", "racy").Races(), RacesOf("matrix_copies"));
}

TEST_F(GpuProgram, EachReplayOfAGraphIsChecked) {
  const CheckedRun run = CheckProgram("graph", "fixed", {"--require-complete"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.Count("checked"), 3);
}

TEST_F(GpuProgram, ReportsAreOutBeforeTheWaitReturns) {
  const CheckedRun run = CheckProgram("waits", "racy");
  size_t position = 0;
  for (const char* text : {"BeforeDevice", "AfterDevice", "BeforeStream", "AfterStream",
                           "BeforeEvent", "AfterEvent", "BeforeCopy", "AfterCopy", "BeforeExit"}) {
    position = run.err.find(text, position);
    ASSERT_NE(position, std::string::npos) << text << " is out of order in\n" << run.err;
  }
  EXPECT_EQ(run.Count("checked"), 5);
}

TEST_F(GpuProgram, ManyLaunchesFromManyThreadsAndContextsMakeOneReport) {
  const CheckedRun run = CheckProgram("busy_host", "racy");
  ASSERT_EQ(run.Races(), RacesOf("busy_host")) << run.err;
  EXPECT_EQ(run.json["reports"][0]["launches"], 40000);
  EXPECT_EQ(run.Count("checked"), 40000);
}

TEST_F(GpuProgram, CreatedAndGreenContextsAreChecked) {
  const CheckedRun run = CheckProgram("own_contexts", "racy");
  ASSERT_EQ(run.Races(), RacesOf("own_contexts")) << run.err;
  EXPECT_EQ(run.json["reports"][0]["launches"], 4) << run.err;
  EXPECT_EQ(CheckProgram("own_contexts", "fixed", {"--require-complete"}).status, 0);
}

TEST_F(GpuProgram, AProcessThatForksAndEndsAbruptlyIsCheckedWhole) {
  const CheckedRun run = CheckProgram("abrupt_exit", "racy");
  EXPECT_EQ(run.Races(), RacesOf("abrupt_exit")) << run.err;
  EXPECT_EQ(run.Count("checked"), 2) << run.err;
}

TEST_F(GpuProgram, UnusualLaunchesWorkAsTheyDoAlone) {
  const CheckedRun run = CheckProgram("unusual_launches", "fixed");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.Count("checked"), 4) << run.err;
}

TEST_F(GpuProgram, TheHostMayPollAFlagAndUseWhatItPublishes) {
  ExpectRacesAndACleanFix("host_polls");
  EXPECT_EQ(CheckProgram("host_polls", "racy", {"--ignore-host-accesses"}).status, 0);
}

TEST_F(GpuProgram, AFlagForTheHostPublishesNothingThatFollowsIt) {
  ExpectRacesAndACleanFix("host_polls_early");
}

TEST_F(GpuProgram, SystemCallsHandlersAndHostFunctionsWorkOnWatchedMemory) {
  ExpectRacesAndACleanFix("host_habits");
}

TEST_F(GpuProgram, OperationsThatOnlyTheTimingOfHostThreadsOrdersGetAnInfo) {
  const CheckedRun timed = CheckProgram("host_timing", "racy", {"--level", "info"});
  EXPECT_EQ(timed.status, 0) << timed.err;
  EXPECT_EQ(timed.Races(), RacesOf("host_timing")) << timed.err;
  EXPECT_THAT(CheckProgram("host_timing", "fixed", {"--level", "info"}).Races(), IsEmpty());
}

bool HasProgram(const std::string& program) {
  return RunProgram({Built("tests/bin/programs"), "--list"}).out.find(program) != std::string::npos;
}

TEST_F(GpuProgram, ATensorCopyIsTakenToTouchJustWhatTheGpuTouches) {
  if (!HasProgram("tensor_footprints")) GTEST_SKIP() << "this program needs sm_90";
  const Finished exact = RunProgram({Built("tests/bin/programs"), "tensor_footprints", "fixed"});
  EXPECT_EQ(exact.status, 0) << exact.out << exact.err;
  EXPECT_THAT(RunProgram({Built("tests/bin/programs"), "tensor_footprints", "racy"}).out,
              HasSubstr("touched other bytes"));
}

TEST_F(GpuProgram, AWgmmaIsTakenToReadJustWhatTheGpuReads) {
  if (!HasProgram("mma_footprints")) GTEST_SKIP() << "this program needs sm_90a";
  const CheckedRun fixed = CheckProgram("mma_footprints", "fixed", {"--require-complete"});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
  const CheckedRun racy = CheckProgram("mma_footprints", "racy");
  ASSERT_EQ(racy.Races(), RacesOf("mma_footprints")) << racy.err;
  EXPECT_EQ(racy.json["reports"][0]["launches"], 8) << racy.err;
}

TEST_F(GpuProgram, OneCollectorServesSeveralProcesses) {
  const CheckedRun run =
      Check({"sh", "-c", R"("$0" runtime_calls racy & "$0" runtime_calls racy; wait)",
             Built("tests/bin/programs")});
  ASSERT_EQ(run.Races(), RacesOf("runtime_calls")) << run.err;
  EXPECT_EQ(run.Count("checked"), 2);
  EXPECT_THAT(run.out, HasSubstr("warp 1\n"));
  EXPECT_EQ(run.json["reports"][0]["memory"]["kind"], "pool");
  EXPECT_EQ(run.json["reports"][0]["accesses"][0]["frames"].size(), 1);
}

TEST_F(GpuProgram, WithoutLineInformationAReportHasOffsetsAndAHint) {
  const CheckedRun run =
      Check({Built("tests/bin/programs_without_lines"), "runtime_calls", "racy"});
  EXPECT_EQ(run.status, 66);
  EXPECT_THAT(run.err, testing::ContainsRegex(
                           "in cases::runtime_calls::Talk<false>.* at offset 0x[0-9a-f]+"));
  EXPECT_THAT(run.err, HasSubstr("hint: compile with nvcc -lineinfo"));
}

TEST_F(GpuProgram, WithoutTheSanitizerApiTheProgramRunsAndTheCheckFails) {
  const Finished run =
      RunProgram({"env", "WARPSAN_SANITIZER_LIBRARY=/no/such.so", Built("bin/warpsan"),
                  Built("tests/bin/programs"), "runtime_calls", "fixed"});
  EXPECT_THAT(run.out, HasSubstr("warp 1\n"));
  EXPECT_THAT(run.err, HasSubstr("check failed: /no/such.so"));
  EXPECT_EQ(run.status, 125);
}

TEST_F(GpuProgram, PyTorchComputesWhatItDoesAlone) {
  const std::vector<std::string> script = {"env", "python3", "tests/programs/train_step.py"};
  const Finished alone = RunProgram(script);
  if (LacksAPackage(alone)) GTEST_SKIP() << alone.err;
  ASSERT_THAT(alone.out, HasSubstr("weights")) << alone.err;
  const CheckedRun checked = Check({"--report-library-races", "env", "python3", script.back()});
  EXPECT_EQ(checked.out, alone.out);
  // cuBLAS may pick a split-K kernel that really has no acquire: see library_races.supp.
  for (const nlohmann::json& report : checked.Pairs()) {
    ASSERT_EQ(report.at("kind"), "missing-acquire") << checked.err;
    EXPECT_THAT(report.at("kernel").dump(), HasSubstr("sgemm_largek_lds64"));
    EXPECT_EQ(report.at("weak_link").at("wait").at("frames").at(0).at("offset"), 0x1760);
  }
  EXPECT_EQ(checked.status, checked.Races().empty() ? 0 : 66) << checked.err;
  EXPECT_GT(checked.Count("checked"), 50);
}

}  // namespace
}  // namespace warpsan
