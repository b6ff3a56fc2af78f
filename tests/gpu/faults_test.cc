// Runs that do not end in the usual way.

#include <gmock/gmock.h>

#include <csignal>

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

TEST_F(GpuAlone, OnAFullGpuTheProgramFinishesAndTheRunIsCheckedOrFails) {
  const auto check = [](const std::string& spare) {
    return Check({"env", "SPARE_MIB=" + spare, Built("tests/bin/programs"), "full_gpu", "racy"});
  };
  // The collector starts while the program fills the GPU, and may then have room after all.
  const CheckedRun full = check("16");
  EXPECT_EQ(full.out, "finished\n") << full.err;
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
