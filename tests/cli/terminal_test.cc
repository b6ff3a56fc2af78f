// What a person at a terminal sees: progress, completion and the doctor.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/process.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

// Runs warpsan with `arguments` on a terminal of 24 rows, and gives what that was sent.
std::string OnTerminal(const std::string& arguments) {
  return RunProgram({"env", "-u", "CI", "TERM=xterm", "SHELL=/bin/sh", "script", "--quiet",
                     "--command", "stty rows 24 cols 80; " + Built("bin/warpsan") + " " + arguments,
                     "/dev/null"})
      .out;
}

std::string Complete(const std::string& words) {
  const std::string script =
      "source <($0 completion bash); COMP_WORDS=(warpsan " + words +
      "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _warpsan; echo -n ${COMPREPLY[*]}";
  return RunProgram({"bash", "-c", script, Built("bin/warpsan")}).out;
}

TEST(Terminal, ALongCheckShowsProgressThereAndNotInTheLog) {
  const ScratchDirectory scratch;
  const std::string shown = OnTerminal("--log-file " + scratch.File("log") + " sleep 6");
  EXPECT_THAT(shown, HasSubstr("0 launches done"));
  EXPECT_THAT(shown, testing::EndsWith("\033[r\033[999;1H\033[2K\0338")) << "the row is given back";
  EXPECT_THAT(ReadFile(scratch.File("log")), HasSubstr("0 of 0 launches"));
  EXPECT_THAT(ReadFile(scratch.File("log")), Not(HasSubstr("\033")));
}

TEST(Terminal, ThereIsNoProgressInAFileOrIfItIsTurnedOff) {
  const Process to_file({Built("bin/warpsan"), "sleep", "5"});
  EXPECT_THAT(OnTerminal("--no-progress sleep 5"),
              testing::AllOf(HasSubstr("0 of 0"), Not(HasSubstr("done"))));
  EXPECT_EQ(to_file.Wait(), 125);
  EXPECT_THAT(to_file.err(), Not(HasSubstr("\033")));
}

TEST(Terminal, TheShellCompletesCommandsOptionsAndValues) {
  EXPECT_THAT(Complete("doct"), HasSubstr("doctor"));
  EXPECT_EQ(Complete("--write-"), "--write-suppressions --write-baseline");
  EXPECT_EQ(Complete("--json out merge --sh"), "--shards");
  EXPECT_EQ(Complete("--level ''"), "info warning");
  EXPECT_EQ(Complete("--color = n"), "never");
  EXPECT_EQ(Complete("--json ''"), "") << "the shell offers files";
  EXPECT_EQ(Complete("./app --le"), "") << "these are the program's";
  EXPECT_EQ(RunWarpsan({"completion", "csh"}).status, 2);
}

TEST(Terminal, TheDoctorNamesEachLackAndItsRemedy) {
  const Finished run =
      RunProgram({"env", "WARPSAN_SANITIZER_LIBRARY=/no/such.so", "CUDA_INJECTION64_PATH=/other.so",
                  "CUDA_VISIBLE_DEVICES=", Built("bin/warpsan"), "doctor"});
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.out, HasSubstr("ok       injected library"));
  EXPECT_THAT(run.out,
              testing::ContainsRegex("PROBLEM  Sanitizer API: /no/such.so[^\n]*; install"));
  EXPECT_THAT(run.out, testing::ContainsRegex("PROBLEM  other CUDA tools: [^\n]*/other.so"));
  EXPECT_THAT(run.out, HasSubstr("PROBLEM  GPU"));
}

}  // namespace
}  // namespace warpsan
