// warpsan around commands that never use CUDA.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Command, HelpAndVersionGoToStandardOutput) {
  const Finished help = RunWarpsan({"--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--memory-limit"));
  EXPECT_THAT(RunWarpsan({"replay", "--help"}).out, HasSubstr("Usage: warpsan replay"));
  EXPECT_THAT(RunWarpsan({"--version"}).out, testing::MatchesRegex("warpsan [0-9.]+\n"));
}

TEST(Command, OneThatLaunchesNothingDoesNotPass) {
  const CheckedRun run = Check({"echo", "hello"});
  EXPECT_EQ(run.out, "hello\n");
  EXPECT_THAT(run.err, HasSubstr("nothing was checked"));
  EXPECT_EQ(run.status, 125);
  EXPECT_EQ(run.json["exit_status"], 125);
  EXPECT_EQ(run.json["program_status"], 0);
}

TEST(Command, ItsOwnFailureIsTheStatus) {
  EXPECT_EQ(RunWarpsan({"sh", "-c", "exit 7"}).status, 7);
  EXPECT_EQ(RunWarpsan({"sh", "-c", "kill -USR1 $$"}).status, 128 + SIGUSR1);
}

TEST(Command, OneThatCannotRunIsNamed) {
  const ScratchDirectory scratch;
  const Finished missing = RunWarpsan({scratch.File("absent")});
  EXPECT_EQ(missing.status, 127);
  EXPECT_THAT(missing.err, HasSubstr("cannot run " + scratch.File("absent")));
  WriteFile(scratch.File("text"), "no program\n");
  EXPECT_EQ(RunWarpsan({scratch.File("text")}).status, 126);
  EXPECT_EQ(RunWarpsan({scratch.path()}).status, 126);
}

TEST(Command, ItsArgumentsAreNeverTakenForOurs) {
  EXPECT_EQ(RunWarpsan({"printf", "[%s]", "--help", "--json", "", "a b", "--"}).out,
            "[--help][--json][][a b][--]");
  EXPECT_EQ(RunWarpsan({"--level=INFO", "--color", "never", "--", "echo", "replay"}).out,
            "replay\n");
  EXPECT_EQ(RunWarpsan({"--", "replay"}).status, 127);
}

TEST(Command, ItKeepsStandardInput) {
  EXPECT_EQ(RunProgram({"sh", "-c", R"(echo typed | "$0" cat)", Built("bin/warpsan")}).out,
            "typed\n");
}

TEST(Command, ItGetsOurSignals) {
  const Process run({Built("bin/warpsan"), "sh", "-c", "echo ready; exec sleep 100"});
  ASSERT_TRUE(run.WaitForOutput("ready"));
  kill(run.pid(), SIGTERM);
  EXPECT_EQ(run.Wait(), 128 + SIGTERM);
  EXPECT_THAT(run.err(), HasSubstr("0 of 0 launches checked"));
}

TEST(Command, BadUsageIsNamedAndRunsNothing) {
  const ScratchDirectory scratch;
  const std::string unwritable = scratch.File("absent/file");
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes = {
      {{"--frobnicate"}, "--frobnicate"},
      {{"--level", "loud"}, "--level"},
      {{"--error-exitcode", "256"}, "--error-exitcode"},
      {{"--memory-limit", "much"}, "--memory-limit"},
      {{"--memory-limit", "-1"}, "--memory-limit"},
      {{"--read-shadow", "much"}, "--read-shadow"},
      {{"--memory-limit", "1M"}, "the least is 64M"},
      {{"--buffer-size", "1K"}, "the least is 96K"},
      {{"--source-root", unwritable}, unwritable},
      {{"--json", ""}, "the file name is empty"},
      {{"--json", unwritable}, "cannot write " + unwritable},
      {{"--record", scratch.path()}, "cannot write"},
      {{"--json", scratch.File("x"), "--record", scratch.File("./x")}, "would overwrite"}};
  for (auto [arguments, message] : mistakes) {
    arguments.insert(arguments.end(), {"echo", "it ran"});
    const Finished run = RunWarpsan(arguments);
    EXPECT_EQ(run.status, 2) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_THAT(run.out, Not(HasSubstr("it ran")));
  }
  EXPECT_EQ(RunWarpsan({}).status, 2);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(Command, ARunThatCannotStartLeavesEarlierOutputsAlone) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("report"), "earlier");
  WriteFile(scratch.File("recording"), "earlier");
  std::filesystem::create_symlink("report", scratch.File("link"));
  for (const char* report : {"report", "link"}) {
    RunWarpsan({"--json", scratch.File(report), "--record", scratch.File("recording"),
                scratch.File("absent")});
    EXPECT_EQ(ReadFile(scratch.File("report")), "earlier");
    EXPECT_EQ(ReadFile(scratch.File("recording")), "earlier");
  }
  RunWarpsan({"--json", scratch.File("link"), "true"});
  EXPECT_TRUE(std::filesystem::is_symlink(scratch.File("link")));
  EXPECT_THAT(ReadFile(scratch.File("report")), HasSubstr("warpsan-report"));
}

TEST(Command, JsonOnStandardOutputFollowsTheProgramsOwn) {
  EXPECT_THAT(RunWarpsan({"--json", "/dev/stdout", "echo", "own"}).out,
              testing::StartsWith("own\n{"));
}

TEST(Command, ItLeavesNoTemporaryFile) {
  const ScratchDirectory scratch;
  const Finished run = RunProgram(
      {"env", "TMPDIR=" + scratch.path().string(), Built("bin/warpsan"), "sh", "-c", "ls $TMPDIR"});
  EXPECT_THAT(run.out, HasSubstr("warpsan."));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(Command, AnotherInjectedToolIsAFailure) {
  const Finished run =
      RunProgram({"env", "CUDA_INJECTION64_PATH=/other.so", Built("bin/warpsan"), "true"});
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.err, HasSubstr("/other.so"));
}

TEST(Command, ItsRecordingReplaysToTheSameEnd) {
  const ScratchDirectory scratch;
  const CheckedRun live = Check({"--record", scratch.File("run.wsr"), "sh", "-c", "exit 3"});
  const CheckedRun replayed = Check({"replay", scratch.File("run.wsr")});
  EXPECT_EQ(replayed.status, 3);
  EXPECT_EQ(replayed.json, live.json);
}

}  // namespace
}  // namespace warpsan
