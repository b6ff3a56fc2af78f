// The hidden switches and timers.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/support/checked_run.h"
#include "tests/support/process.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Switches, EachThatIsListedCanBeTurnedOff) {
  const Finished list = RunWarpsan({"--list-optimizations"});
  EXPECT_EQ(list.status, 0);
  const std::vector<std::string> names = absl::StrSplit(list.out, '\n', absl::SkipEmpty());
  EXPECT_THAT(names, testing::Contains("shared-sieve"));
  const std::string usual = RunWarpsan({"replay", kRacy}).err;
  for (const std::string& name : names) {
    EXPECT_EQ(RunWarpsan({"replay", "--disable", name, kRacy}).err, usual) << name;
  }
}

TEST(Switches, AnUnknownOneIsRefused) {
  const Finished run = RunWarpsan({"replay", "--disable", "muting,sive", kRacy});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("'sive' is not among --list-optimizations"));
}

TEST(Switches, AreNotInTheHelp) {
  const std::string help = RunWarpsan({"--help"}).out;
  for (const char* option : {"--disable", "--timers", "--list-optimizations"}) {
    EXPECT_THAT(help, Not(HasSubstr(option)));
  }
}

TEST(Timers, NameTheStepsThatRan) {
  const std::string timed = RunWarpsan({"replay", "--timers", kRacy}).err;
  for (const std::string step : {"sort", "global-sieve", "barrier-workers", "reports"}) {
    EXPECT_THAT(timed, testing::ContainsRegex("timer: " + step + " [0-9.]+ ms in [1-9]"));
  }
  EXPECT_THAT(RunWarpsan({"replay", "--timers", "--disable", "global-sieve", kRacy}).err,
              Not(HasSubstr("global-sieve")));
  EXPECT_THAT(RunWarpsan({"replay", kRacy}).err, Not(HasSubstr("timer")));
}

}  // namespace
}  // namespace warpsan
