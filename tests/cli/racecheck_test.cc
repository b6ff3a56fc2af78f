// Scripts that were written for compute-sanitizer --tool racecheck.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/checked_run.h"
#include "tests/support/ctest_project.h"

namespace warpsan {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kOneError =
    "========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)\n";

// The shell splits `line`, in which $0 is warpsan.
Finished Shell(const std::string& line) {
  return RunProgram({"sh", "-c", line, Built("bin/warpsan")});
}

TEST(Racecheck, TheSummaryIsOnEitherStreamAndOnceOnBoth) {
  const Finished run = RunWarpsan({"replay", "--tool=racecheck", kRacy});
  EXPECT_EQ(run.out, kOneError);
  EXPECT_THAT(run.err, EndsWith(kOneError));
  EXPECT_THAT(run.err,
              testing::StartsWith("========= Error: Race reported between Write access at "
                                  "reduce.cu:23 and Read access at reduce.cu:22\nwarpsan: error:"));
  EXPECT_EQ(Shell(std::string("$0 replay --tool racecheck 2>&1 ") + kFixed + " | grep SUMMARY").out,
            "========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)\n");
}

TEST(Racecheck, ARunThatCheckedNothingDoesNotSayZeroHazards) {
  const Finished run = RunWarpsan({"--tool", "racecheck", "--error-exitcode", "1", "true"});
  EXPECT_EQ(run.out, std::string("========= Error: the check failed or fell short\n") + kOneError);
  EXPECT_EQ(run.status, 125);
}

TEST(Racecheck, OptionsSayWhatFailsARun) {
  EXPECT_EQ(Shell("$0 --require-cuda-init no true").status, 0);
  EXPECT_EQ(Shell("$0 --require-cuda-init=yes true").status, 125);
  EXPECT_EQ(Shell("$0 --require-cuda-init no false").status, 1);
  EXPECT_THAT(Shell("$0 --tool racecheck -q --require-cuda-init no false").out,
              HasSubstr("Error: the program ended with status 1"));
  const Finished unchecked = Shell("$0 --tool racecheck --check-exit-code no false");
  EXPECT_THAT(unchecked.err, Not(HasSubstr("the program ended")));
  EXPECT_EQ(unchecked.status, 1);
  const std::string warning = CaseRun{"lock_without_acquire", "optimized", "racy"}.recording();
  EXPECT_EQ(RunWarpsan({"replay", "--racecheck-detect-level", "warn", warning}).status, 66);
  EXPECT_EQ(RunWarpsan({"replay", "--racecheck-detect-level=error", warning}).status, 0);
  EXPECT_EQ(RunWarpsan({"replay", "--racecheck-detect-level=error", kRacy}).status, 66);
  EXPECT_THAT(RunWarpsan({"replay", "--racecheck-detect-level=info",
                          CaseRun{"same_value", "optimized", "fixed"}.recording()})
                  .err,
              HasSubstr("[same-value]"));
}

TEST(Racecheck, ItsOtherOptionsAreAcceptedWithOneNoteOnThoseThatMatter) {
  const Finished harmless = Shell(
      "$0 --tool racecheck --check-device-heap yes --check-bulk-copy yes --check-exit-code yes "
      "--check-warpgroup-mma true --error-exitcode 1 --nvtx true --racecheck-num-workers=4 "
      "--launch-timeout=120 --launch-timeout 0 "
      "--track-unused-memory --track-stream-ordered-races all -c5 -s 2 echo it ran");
  EXPECT_THAT(harmless.out, testing::StartsWith("it ran\n"));
  EXPECT_THAT(harmless.err, Not(HasSubstr("note:")));
  const Finished missed = Shell(
      "$0 --force-blocking-launches --xml --save x.xml --kernel-name-exclude kns=nvcomp,kns=zstd "
      "echo it ran");
  EXPECT_EQ(missed.out, "it ran\n");
  EXPECT_THAT(missed.err, HasSubstr("note: racecheck's --force-blocking-launches, --xml, --save "
                                    "x.xml have no effect here\n"));
}

TEST(Racecheck, MistakesAreNamedAndRunNothing) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"--tool memcheck", "racecheck only"},
      {"--tool=synccheck", "synccheck"},
      {"--racecheck-frobnicate", "--racecheck-frobnicate"},
      {"--kernel-name sum", "'sum' is none of"},
      {"--kernel-name kns=", "'kns='"},
      {"--kernel-name ,", "names no kernel"},
      {"--kernel-name-exclude 'regex=('", "bad regular expression"},
      {"--target-processes-filter 'regex:['", "bad regular expression"},
      {"--target-processes some", "all|application-only"},
      {"--launch-skip -1", "--launch-skip"},
      {"--check-exit-code maybe", "neither yes nor no"},
      {"--log-file a%z", "starts none of"},
      {"--json '%q{NO_SUCH}.json'", "NO_SUCH is not set"},
      {"--log-file 'a%q{X'", "starts none of"},
      {"--log-file /no/such/log", "cannot write"}};
  for (const auto& [options, message] : mistakes) {
    const Finished run = Shell("$0 " + options + " echo it ran");
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_EQ(run.out, "");
  }
}

TEST(Racecheck, TheLogFileTakesAllTheText) {
  const ScratchDirectory scratch;
  const Process run({"env", "SHARD=7", Built("bin/warpsan"), "replay", "--tool", "racecheck",
                     "--log-file", scratch.File("%p.%q{SHARD}%q{NO_SUCH}.100%%"), kRacy});
  EXPECT_EQ(run.Wait(), 66);
  EXPECT_EQ(run.out() + run.err(), "");
  const std::string log = ReadFile(scratch.File(std::to_string(run.pid()) + ".7.100%"));
  EXPECT_THAT(log, HasSubstr("race on shared memory"));
  EXPECT_THAT(log, EndsWith(kOneError));
}

TEST(Racecheck, ThePrintLimitHidesReportsButNotTheirCount) {
  const ScratchDirectory scratch;
  RunWarpsan({"replay", "--json", scratch.File("a"), kRacy});
  RunWarpsan({"replay", "--json", scratch.File("b"),
              CaseRun{"global_write_write", "optimized", "racy"}.recording()});
  const CheckedRun run =
      Check({"merge", "--print-limit", "1", scratch.File("a"), scratch.File("b")});
  EXPECT_THAT(run.err, HasSubstr("race on shared"));
  EXPECT_THAT(run.err, Not(HasSubstr("race on global")));
  EXPECT_THAT(run.err,
              HasSubstr("1 more report would be shown by --print-limit 0\nwarpsan: 2 errors"));
  EXPECT_EQ(run.Races().size(), 2);
}

TEST(Racecheck, QuietIsSilentOnlyWhenAllIsWell) {
  EXPECT_EQ(RunWarpsan({"replay", "--quiet", kFixed}).err, "");
  EXPECT_THAT(RunWarpsan({"replay", "-q", kRacy}).err, HasSubstr("race on"));
  EXPECT_THAT(RunWarpsan({"-q", "true"}).err, HasSubstr("nothing was checked"));
}

TEST(Racecheck, DemangleNamesTheKernel) {
  const std::string recording = CaseRun{"global_write_write", "optimized", "racy"}.recording();
  const auto headline = [&](const char* style) {
    return RunWarpsan({"replay", "--demangle", style, recording}).err;
  };
  EXPECT_THAT(headline("no"), HasSubstr("memory in _ZN5cases18global_write_write"));
  EXPECT_THAT(headline("simple"),
              ContainsRegex("memory in cases::global_write_write::[A-Za-z]+  \\["));
  EXPECT_THAT(headline("full"), HasSubstr("memory in void cases::global_write_write::"));
}

// CTest puts each test's command after the options, so here a recording can stand for one.
TEST(Racecheck, CtestCountsOneDefectForARaceAndOneForAFailedCheck) {
  const auto test = [](const std::string& name, const std::string& file) {
    return "add_test(NAME " + name + " COMMAND \"" + std::filesystem::absolute(file).string() +
           "\")\n";
  };
  const ScratchDirectory scratch;
  RunWarpsan({"--record", scratch.File("idle.wsr"), "true"});
  const CtestProject project(
      test("racy", kRacy) + test("fixed", kFixed) + test("idle", scratch.File("idle.wsr")),
      "replay --tool racecheck");
  ASSERT_EQ(project.configured().status, 0) << project.configured().err;
  const Finished run = RunProgram(project.Ctest({"-T", "memcheck"}));
  EXPECT_THAT(run.out, ContainsRegex("racy [. ]*Defects: 1\n")) << run.err;
  EXPECT_THAT(run.out, ContainsRegex("idle [. ]*Defects: 1\n"));
  EXPECT_THAT(run.out, ContainsRegex("fixed [. ]*Passed"));
  EXPECT_THAT(run.out, HasSubstr("Race reported - 1\n"));
}

}  // namespace
}  // namespace warpsan
