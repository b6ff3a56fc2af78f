// The hidden switches and timers, and the reference mode on every recording.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/support/checked_run.h"
#include "tests/support/process.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

std::set<std::string> AllRecordings() {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator("tests/recordings")) {
    if (entry.path().extension() == ".wsr") paths.insert(entry.path());
  }
  return paths;
}

// All of the JSON report but how often each race was seen. That is only a lower bound, which leaves
// out the turns of a poll that were skipped, for one.
nlohmann::json WithoutCounts(const CheckedRun& run) {
  nlohmann::json json = run.json;
  for (nlohmann::json& report : json.at("reports")) report.erase("count");
  return json;
}

constexpr int kShards = 16;

class ReferenceMode : public testing::TestWithParam<int> {};

TEST_P(ReferenceMode, GivesTheSameReportsOfEveryRecording) {
  const std::set<std::string> recordings = AllRecordings();
  ASSERT_GT(recordings.size(), kShards);
  int index = 0;
  for (const std::string& path : recordings) {
    if (index++ % kShards != GetParam()) continue;
    SCOPED_TRACE(path);
    const CheckedRun usual = Check({"replay", "--level", "info", path});
    const CheckedRun reference = Check({"replay", "--level", "info", "--disable", "all", path});
    ASSERT_GT(usual.Count("launches"), 0);
    EXPECT_EQ(nlohmann::json::diff(WithoutCounts(usual), WithoutCounts(reference)),
              nlohmann::json::array());
    EXPECT_EQ(usual.status, reference.status);
  }
}

INSTANTIATE_TEST_SUITE_P(, ReferenceMode, testing::Range(0, kShards));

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
