// --schedules and provoke, around commands that never use CUDA.

#include <gmock/gmock.h>

#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

TEST(Schedules, RunTheCommandOnceForEachSeed) {
  const CheckedRun run =
      Check({"--schedules", "3", "--schedule", "7", "sh", "-c", "echo ran; exit 4"});
  EXPECT_EQ(run.out, "ran\nran\nran\n");
  EXPECT_THAT(run.err, HasSubstr("run 3 of 3, --schedule 9"));
  EXPECT_THAT(run.err, HasSubstr("with --schedule 8, the program ended with status 4"));
  EXPECT_EQ(run.status, 4);
}

TEST(Schedules, GiveEachRunTheWholeInputFileAndItsSignals) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("in"), "text\n");
  const Finished run =
      RunProgram({"sh", "-c", "$0 --schedules 2 grep -h -e text -e SigBlk - /proc/self/status <$1",
                  Built("bin/warpsan"), scratch.File("in")});
  EXPECT_THAT(run.out, testing::MatchesRegex("(text\nSigBlk:\t0+\n){2}"));
}

TEST(Schedules, GiveEachRunAllOfAPipe) {
  const Finished run =
      RunProgram({"sh", "-c", "seq 100000 | $0 --schedules 2 wc -l", Built("bin/warpsan")});
  EXPECT_EQ(run.out, "100000\n100000\n");
  EXPECT_EQ(RunProgram({"sh", "-c", "yes | $0 --schedules 2 head -n 1", Built("bin/warpsan")}).out,
            "y\ny\n");
}

TEST(Schedules, StopAtATimeout) {
  const CheckedRun run =
      Check({"--schedules", "5", "--timeout", "0.2", "sh", "-c", "echo ran; sleep 60"});
  EXPECT_EQ(run.out, "ran\n");
  EXPECT_THAT(run.err, HasSubstr("--timeout"));
}

TEST(Schedules, RefuseWhatMakesNoSense) {
  EXPECT_THAT(RunWarpsan({"--schedules", "0", "true"}).err, HasSubstr("from 1 to 10,000"));
  EXPECT_EQ(RunWarpsan({"--schedule", "-1", "true"}).status, 2);
  EXPECT_THAT(RunWarpsan({"--schedules", "2", "--record", "/dev/null", "true"}).err,
              HasSubstr("--record takes one run"));
}

class ProvokeCommand : public testing::Test {
 protected:
  std::string ReportOf(const char* recording) const {
    RunWarpsan({"replay", "--json", scratch_.File("races.json"), recording});
    return scratch_.File("races.json");
  }

  const ScratchDirectory scratch_;
};

TEST_F(ProvokeCommand, NamesWhatIsWrongWithItsArguments) {
  const auto refusal = [](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "provoke");
    const Finished run = RunWarpsan(arguments);
    EXPECT_EQ(run.status, 2);
    return run.err;
  };
  EXPECT_THAT(refusal({ReportOf(kRacy)}), HasSubstr("name a report and its program"));
  EXPECT_THAT(refusal({"README.md", "true"}), HasSubstr("README.md: "));
  EXPECT_THAT(refusal({ReportOf(kFixed), "true"}), HasSubstr("has no new error or warning"));
  EXPECT_THAT(refusal({ReportOf(kRacy), "--race", "2", "true"}), HasSubstr("has no race with"));
  EXPECT_THAT(refusal({"--html", ReportOf(kRacy), ReportOf(kRacy), "true"}),
              HasSubstr("races.json"));
}

TEST_F(ProvokeCommand, FailsIfTheCommandUsesNoGpu) {
  const Finished run = RunWarpsan({"provoke", ReportOf(kRacy), "--", "echo", "hello"});
  EXPECT_EQ(run.status, 125);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("made no use of a GPU"));
  EXPECT_EQ(RunWarpsan({"provoke", ReportOf(kRacy), "./no-such-program"}).status, 127);
}

TEST_F(ProvokeCommand, RunsNothingForLanesOfOneInstruction) {
  const std::string report =
      ReportOf("tests/recordings/shared_conflicting_lanes.optimized.racy.wsr");
  const CheckedRun run = Check({"provoke", report, "./no-such-program"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("cannot be held apart, which proves nothing"));
  EXPECT_EQ(run.json["reports"][0]["provocation"]["outcome"], "cannot-hold");
}

}  // namespace
}  // namespace warpsan
