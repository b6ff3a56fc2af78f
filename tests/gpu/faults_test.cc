// Runs that do not end in the usual way.

#include <gmock/gmock.h>

#include <csignal>
#include <regex>
#include <string>

#include "tests/gpu/gpu_test.h"
#include "tests/gpu/programs.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

using GpuFault = GpuTest;

// run-tests and CTest run these with no other test beside them.
using GpuAlone = GpuTest;

TEST_F(GpuFault, ASignalEndsTheProgramInMidKernelAndTheReportIsWritten) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const ScratchDirectory scratch;
    // The shell stays between them, and passes no signal on.
    const Process run({"env", "--default-signal", Built("bin/warpsan"), "--json",
                       scratch.File("report"), "sh", "-c", R"("$0" endless racy; exit)",
                       Built("tests/bin/programs")});
    ASSERT_TRUE(run.WaitForOutput("race on")) << run.err();
    // As a terminal, and as a CI service, sends it.
    kill(signal == SIGINT ? -run.pid() : run.pid(), signal);
    EXPECT_EQ(run.Wait(), 128 + signal) << run.err();
    EXPECT_THAT(ReadFile(scratch.File("report")), HasSubstr("unsynchronized-blocks"));
    EXPECT_THAT(ReadFile(scratch.File("report")), HasSubstr("cut-short"));
    EXPECT_TRUE(run.IsAlone());
  }
}

TEST_F(GpuFault, ATimeoutStopsAKernelThatHangs) {
  const CheckedRun run = CheckProgram("endless", "fixed", {"--timeout", "10"});
  EXPECT_EQ(run.status, 128 + SIGTERM) << run.err;
  EXPECT_THAT(run.err, HasSubstr("stopped by --timeout 10"));
}

TEST_F(GpuFault, ATimeoutEndsWithOutputsThoughTheAnalysisIsBusy) {
  const CheckedRun run =
      Check({"--timeout", "10", "--disable", "all", "sh", "-c",
             R"(while "$0" neighbour_flags fixed; do :; done)", Built("tests/bin/programs")});
  ASSERT_FALSE(run.json.is_discarded()) << run.err;
  EXPECT_NE(run.status, 0);
  EXPECT_NE(run.status, Process::kTimedOut);
  EXPECT_THAT(run.err, HasSubstr("stopped by --timeout 10"));
}

TEST_F(GpuFault, ChildrenThatExitDoNoHarm) {
  const CheckedRun run = ExpectRacesAndACleanFix("forked_children");
  EXPECT_THAT(run.out, testing::StartsWith(
                           "child child child child child child child child forked_children:"));
}

TEST_F(GpuFault, ALongLoopOfOneThreadIsChecked) { ExpectRacesAndACleanFix("one_thread_loop"); }

TEST_F(GpuFault, EveryThreadMayPollAFlagOfItsOwn) { ExpectRacesAndACleanFix("neighbour_flags"); }

TEST_F(GpuFault, AWaitSeesNoSignalThatComesDuringALaterDelay) {
  ExpectRacesAndACleanFix("delay_after_wait");
}

TEST_F(GpuFault, APollThatRepeatsLeavesNoMoreRecords) {
  ExpectRacesAndACleanFix("long_poll");
  const Finished run = RunProgram({"env", "WARPSAN_LOG=debug", Built("bin/warpsan"),
                                   Built("tests/bin/programs"), "long_poll", "fixed"});
  const std::regex analysed(R"(analysed (\d+) of)");
  int records = 0;
  for (std::sregex_iterator batch(run.err.begin(), run.err.end(), analysed);
       batch != std::sregex_iterator(); ++batch) {
    records += std::stoi((*batch)[1]);
  }
  EXPECT_THAT(records, testing::AllOf(testing::Gt(0), testing::Lt(200))) << run.err;
}

TEST_F(GpuFault, AFaultThatTheProgramIgnoresFailsTheRun) {
  for (const char* form : {"racy", "fixed"}) {
    const CheckedRun run = CheckProgram("ignored_fault", form);
    EXPECT_EQ(run.status, 125) << run.err;
    EXPECT_THAT(run.err, HasSubstr("a kernel faulted"));
  }
}

TEST_F(GpuFault, AProgramIsCheckedThoughTheTemporaryFolderWasEmptied) {
  const ScratchDirectory scratch;
  const Finished run =
      RunProgram({"env", "TMPDIR=" + scratch.path().string(), Built("bin/warpsan"), "sh", "-c",
                  R"("$0" --fixed; rm -rf "${TMPDIR:?}"/*; "$0"; true)", Built("examples/reduce")});
  EXPECT_EQ(run.status, 66) << run.err;
}

TEST_F(GpuFault, TheDoctorFindsTheRaceOfItsTrial) {
  const Finished run = RunWarpsan({"doctor"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("ok       trial on GPU 0"));
}

TEST_F(GpuFault, RacesBeforeAnExecAndBeforeAnAbortAreReported) {
  const CheckedRun run = CheckProgram("replaced", "racy");
  EXPECT_EQ(run.Races(), RacesOf("replaced")) << run.err;
  EXPECT_EQ(run.status, 128 + SIGABRT);
}

TEST_F(GpuFault, AProcessThatStartsCudaAfterTheCommandHasEndedIsChecked) {
  const CheckedRun run = Check({"sh", "-c", R"("$0" &)", Built("examples/reduce")});
  EXPECT_EQ(run.status, 66) << run.err;
}

TEST_F(GpuFault, AFullDiskFailsACleanRun) {
  const Finished run = RunWarpsan({"--html", "/dev/full", Built("examples/reduce"), "--fixed"});
  EXPECT_THAT(run.out, HasSubstr("sum = 8256"));
  EXPECT_THAT(run.err, HasSubstr("No space left on device"));
  EXPECT_EQ(run.status, 125);
}

TEST_F(GpuFault, AnotherToolOutsideOrInsideFailsTheRun) {
  if (RunProgram({"env", "compute-sanitizer", "--version"}).status != 0)
    GTEST_SKIP() << "no compute-sanitizer";
  const Finished outside =
      RunProgram({"compute-sanitizer", Built("bin/warpsan"), Built("examples/reduce"), "--fixed"});
  EXPECT_NE(outside.status, 0);
  EXPECT_THAT(outside.err, HasSubstr("one tool at a time")) << outside.out;
  const Finished inside = RunWarpsan({"compute-sanitizer", Built("examples/reduce")});
  EXPECT_NE(inside.status, 0) << inside.out << inside.err;
  EXPECT_NE(inside.status, Process::kTimedOut);
}

TEST_F(GpuFault, TheDoctorNamesAHiddenGpu) {
  const Finished run = RunProgram({"env", "CUDA_VISIBLE_DEVICES=", Built("bin/warpsan"), "doctor"});
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.out, HasSubstr("ok       driver"));
  EXPECT_THAT(run.out, HasSubstr("CUDA_VISIBLE_DEVICES is ''"));
}

TEST_F(GpuAlone, TheShadowIsGivenBackAndAFailedAllocationIsExplained) {
  const CheckedRun most = CheckProgram("memory_given_back", "fixed");
  EXPECT_EQ(most.out, "cudaSuccess\n") << most.err;
  EXPECT_EQ(most.status, 0);
  const CheckedRun all = CheckProgram("memory_given_back", "racy");
  EXPECT_THAT(all.out, testing::StartsWith("cudaErrorMemoryAllocation\n"));
  EXPECT_THAT(all.err, HasSubstr("failed because of warpsan"));
}

TEST_F(GpuAlone, OnAFullGpuTheProgramFinishesAndTheRunIsCheckedOrFails) {
  const auto check = [](const std::string& spare) {
    return Check({"env", "SPARE_MIB=" + spare, Built("tests/bin/programs"), "full_gpu", "racy"});
  };
  // The collector starts while the program fills the GPU, and may then have room after all.
  const CheckedRun full = check("16");
  EXPECT_THAT(full.out, testing::StartsWith("finished\n")) << full.err;
  if (full.status == 66) {
    EXPECT_EQ(full.Races(), RacesOf("full_gpu")) << full.err;
  } else {
    EXPECT_EQ(full.status, 125) << full.err;
    EXPECT_THAT(full.err, HasSubstr("memory"));
  }
  const CheckedRun nearly = check("800");
  EXPECT_EQ(nearly.Races(), RacesOf("full_gpu")) << nearly.err;
}

}  // namespace
}  // namespace warpsan
