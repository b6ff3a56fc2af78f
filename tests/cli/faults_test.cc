// Signals, timeouts, processes that linger, and files that cannot be written.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "host/protocol/channel.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

TEST(Fault, ASignalEndsWhatTheProgramLeavesBehind) {
  const ScratchDirectory scratch;
  const Process run({Built("bin/warpsan"), "--json", scratch.File("report"), "sh", "-c",
                     "sleep 100 & echo ready; wait"});
  ASSERT_TRUE(run.WaitForOutput("ready"));
  kill(run.pid(), SIGTERM);
  EXPECT_EQ(run.Wait(), 128 + SIGTERM);
  EXPECT_THAT(ReadFile(scratch.File("report")), HasSubstr("a signal interrupted the run"));
  EXPECT_TRUE(run.IsAlone());
}

TEST(Fault, AProgramMayHandleASignalAndGoOnButDoesNotPass) {
  const std::string script =
      "trap 'n=$((n + 1)); echo got $n' TERM USR1; n=0; echo ready; "
      "while [ $n != 2 ]; do sleep 0.01; done";
  const Process run({Built("bin/warpsan"), "--require-cuda-init", "no", "sh", "-c", script});
  ASSERT_TRUE(run.WaitForOutput("ready"));
  kill(run.pid(), SIGTERM);
  ASSERT_TRUE(run.WaitForOutput("got 1"));
  kill(run.pid(), SIGUSR1);
  EXPECT_EQ(run.Wait(), 125) << run.err();
}

TEST(Fault, ATimeoutKillsWhatIgnoresIt) {
  const Process run(
      {Built("bin/warpsan"), "--timeout", "1", "sh", "-c", "trap '' TERM; sleep 100 & sleep 100"});
  EXPECT_EQ(run.Wait(), 128 + SIGKILL);
  EXPECT_THAT(run.err(), HasSubstr("check failed: the run was stopped by --timeout 1\n"));
  EXPECT_TRUE(run.IsAlone());
}

TEST(Fault, AProgramThatEndsWellAtItsTimeoutDoesNotPass) {
  EXPECT_EQ(RunWarpsan({"--require-cuda-init=no", "--timeout=1.5", "sh", "-c",
                        "trap 'exit 0' TERM; sleep 100 & wait"})
                .status,
            125);
  EXPECT_EQ(RunWarpsan({"--require-cuda-init=no", "--timeout=100", "true"}).status, 0);
  for (const char* bad : {"0", "-1", "soon", "nan"})
    EXPECT_EQ(RunWarpsan({"--timeout", bad, "true"}).status, 2) << bad;
}

TEST(Fault, ARunThatCannotStartLeavesNoOlderRecordingToPassForIt) {
  const ScratchDirectory scratch;
  const std::string recording = scratch.File("night.wsr");
  WriteFile(recording, ReadFile(kFixed));
  RunProgram({"env", "CUDA_INJECTION64_PATH=other.so", Built("bin/warpsan"), "--record", recording,
              "true"});
  const Finished replay = RunWarpsan({"replay", "--require-cuda-init=no", recording});
  EXPECT_EQ(replay.status, 125);
  EXPECT_THAT(replay.err, HasSubstr("other.so"));
}

TEST(Fault, FilesAreWrittenThoughNobodyReadsTheText) {
  const ScratchDirectory scratch;
  // The loop ends once the pipe has no reader.
  const std::string script =
      R"({ while (echo); do sleep 0.01; done; "$0" replay --verbose --json "$1" "$2" 2>&1; } | true)";
  RunProgram({"sh", "-c", script, Built("bin/warpsan"), scratch.File("report"), kFixed});
  EXPECT_THAT(ReadFile(scratch.File("report")), HasSubstr(R"("exit_status": 0)"));
}

TEST(Fault, TheProgramStillDiesOfABrokenPipe) {
  EXPECT_EQ(RunProgram(
                {"env", "--default-signal=PIPE", Built("bin/warpsan"), "sh", "-c", "kill -PIPE $$"})
                .status,
            128 + SIGPIPE);
}

TEST(Fault, ADaemonIsCountedAndLeftAlone) {
  const Process run({Built("bin/warpsan"), "--require-cuda-init=no", "sh", "-c", "sleep 100 &"});
  EXPECT_EQ(run.Wait(), 125);
  EXPECT_THAT(run.err(), HasSubstr("incomplete: reason=still-running"));
  EXPECT_THAT(run.err(), HasSubstr("1 process left out or still running"));
  EXPECT_FALSE(run.IsAlone());
}

TEST(Fault, AProcessThatWasThereBeforeIsNotOursToStop) {
  const Process run(
      {"sh", "-c", R"(sleep 100 & exec "$0" --timeout 0.2 sleep 100)", Built("bin/warpsan")});
  EXPECT_EQ(run.Wait(), 128 + SIGTERM);
  EXPECT_FALSE(run.IsAlone());
}

TEST(Fault, AFullDiskFailsTheRunAndTheOtherFilesSaySo) {
  for (const char* option : {"--html", "--log-file"}) {
    const CheckedRun run = Check({"replay", option, "/dev/full", kFixed});
    EXPECT_EQ(run.status, 125) << option;
    EXPECT_THAT(run.err, HasSubstr("cannot write /dev/full: No space left on device"));
    EXPECT_THAT(run.err, HasSubstr("1 of 1 launch checked"));
    EXPECT_EQ(run.json["exit_status"], 125) << option;
  }
}

TEST(Fault, AFileThatDoesNotFitLeavesTheEarlierOneWhole) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("page"), "earlier");
  const Finished run =
      RunProgram({"sh", "-c", R"(trap '' XFSZ; ulimit -f 1; exec "$0" replay --html "$1" "$2")",
                  Built("bin/warpsan"), scratch.File("page"), kFixed});
  EXPECT_EQ(run.status, 125) << run.err;
  EXPECT_EQ(ReadFile(scratch.File("page")), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Fault, AFileThatIsReplacedKeepsItsMode) {
  using std::filesystem::perms;
  const ScratchDirectory scratch;
  WriteFile(scratch.File("report"), "earlier");
  std::filesystem::permissions(scratch.File("report"), perms::owner_all | perms::group_write);
  EXPECT_EQ(RunWarpsan({"replay", "--json", scratch.File("report"), kFixed}).status, 0);
  EXPECT_EQ(std::filesystem::status(scratch.File("report")).permissions(),
            perms::owner_all | perms::group_write);
}

TEST(Fault, AReplayFitsInALimitedAddressSpace) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer reserves terabytes";
#endif
  for (const char* kibibytes : {"12000000", "2000000"}) {
    const Finished run = RunProgram({"sh", "-c", R"(ulimit -v "$2"; exec "$0" replay "$1")",
                                     Built("bin/warpsan"), kRacy, kibibytes});
    EXPECT_EQ(run.status, 66) << run.err;
  }
}

TEST(Fault, ASignalHasTheOutputsWrittenThoughTheProgramIgnoresIt) {
  const ScratchDirectory scratch;
  const Process run({Built("bin/warpsan"), "--json", scratch.File("report"), "sh", "-c",
                     "trap '' TERM; echo ready; sleep 100"});
  ASSERT_TRUE(run.WaitForOutput("ready"));
  kill(run.pid(), SIGTERM);
  ASSERT_TRUE(run.WaitForOutput("launches checked"));
  EXPECT_THAT(ReadFile(scratch.File("report")), HasSubstr("a signal interrupted the run"));
}

TEST(Fault, ASignalHasTheOutputsWrittenThoughTheCollectorIsStuck) {
  const ScratchDirectory scratch;
  const Process run({Built("bin/warpsan"), "--json", scratch.File("report"), "--record",
                     scratch.File("run.wsr"), "sh", "-c",
                     R"(echo "$WARPSAN_COLLECTOR"; echo ready >&2; sleep 100)"});
  ASSERT_TRUE(run.WaitForOutput("ready"));
  const std::string directory = run.out().substr(0, run.out().find('\n'));
  const sockaddr_un address = protocol::SocketAddress(directory).value_or(sockaddr_un{});
  protocol::Channel client((UniqueFd(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0))));
  ASSERT_EQ(connect(client.fd(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  // It reads no reply, so the collector blocks in sending one, and then takes no more requests.
  while (client.Send(protocol::Hello{})) usleep(1000);

  kill(run.pid(), SIGTERM);
  EXPECT_EQ(run.Wait(), 128 + SIGTERM) << run.err();
  EXPECT_THAT(ReadFile(scratch.File("report")), HasSubstr("the analysis was given up"));
  EXPECT_THAT(RunWarpsan({"replay", scratch.File("run.wsr")}).err,
              HasSubstr("the analysis was given up"));
  EXPECT_FALSE(std::filesystem::exists(directory));
}

TEST(Fault, SarifNamesFilesFromTheRootOfTheRepository) {
  const ScratchDirectory scratch;
  std::filesystem::create_directories(scratch.path() / ".git");
  std::filesystem::create_directories(scratch.path() / "build");
  RunProgram({"env", "-C", scratch.File("build"), Built("bin/warpsan"), "replay", "--sarif", "out",
              std::filesystem::absolute(kRacy)});
  EXPECT_THAT(ReadFile(scratch.File("build/out")),
              HasSubstr("file://" + canonical(scratch.path()).string() + "/\""));
}

TEST(Fault, ARunThatAnotherToolPreventsReplacesAnEarlierPass) {
  const ScratchDirectory scratch;
  RunWarpsan({"replay", "--json", scratch.File("report"), kFixed});
  RunProgram({"env", "CUDA_INJECTION64_PATH=/other.so", Built("bin/warpsan"), "--json",
              scratch.File("report"), "true"});
  EXPECT_EQ(nlohmann::json::parse(ReadFile(scratch.File("report")))["exit_status"], 125);
}

}  // namespace
}  // namespace warpsan
