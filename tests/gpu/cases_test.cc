// Every case on a GPU: live, and then replayed from the recording of that very run.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/gpu/gpu_test.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

// With WARPSAN_KEEP_RECORDINGS set, recordings go to that folder and stay.
std::string RecordingPath(const std::string& recording, const ScratchDirectory& scratch) {
  const char* keep = std::getenv("WARPSAN_KEEP_RECORDINGS");
  return (keep != nullptr ? keep : scratch.path()) / std::filesystem::path(recording).filename();
}

// False for a case that needs another GPU than the tests were built for, or another compiler.
bool IsBuilt(const std::string& name, const std::string& build = "optimized") {
  static std::map<std::string, std::string> lists;
  std::string& names = lists[build];
  if (names.empty())
    names = absl::StrCat("\n", RunProgram({Built("tests/bin/cases_" + build), "--list"}).out);
  EXPECT_NE(names, "\n") << build << " lists no case";
  return names.find(absl::StrCat("\n", name, "\n")) != std::string::npos;
}

class GpuCase : public GpuTest, public testing::WithParamInterface<CaseRun> {};

TEST_P(GpuCase, GivesTheExpectedReports) {
  const CaseRun& run = GetParam();
  if (!IsBuilt(run.name)) GTEST_SKIP() << "this case needs another architecture";
  const ScratchDirectory scratch;
  const std::string recording = RecordingPath(run.recording(), scratch);
  run.ExpectVerdict(Check({"--memory-limit", "512M", "--record", recording,
                           Built("tests/bin/cases_" + run.build), run.name, run.form}));
  run.ExpectVerdict(Check({"replay", recording}));
}

INSTANTIATE_TEST_SUITE_P(, GpuCase, testing::ValuesIn(AllCaseRuns()),
                         testing::PrintToStringParamName());

// clang does not record where a function was inlined, so an access may have a header's line. Two
// races match if they are of one kind, and share a line or one has none of a case.
std::vector<std::string> Unmatched(const std::multiset<std::string>& races,
                                   const std::multiset<std::string>& others) {
  const auto match = [](const std::string& race, const std::string& other) {
    const std::vector<std::string> a = absl::StrSplit(race, ' ');
    const std::vector<std::string> b = absl::StrSplit(other, ' ');
    return std::equal(a.begin(), a.begin() + 3, b.begin()) &&
           (a[3] == b[3] || a[3] == b[4] || a[4] == b[3] || a[4] == b[4] ||
            !absl::StrContains(race, ".cu:") || !absl::StrContains(other, ".cu:"));
  };
  std::vector<std::string> unmatched;
  for (const std::string& race : races) {
    if (std::ranges::none_of(others, [&](const std::string& other) { return match(race, other); }))
      unmatched.push_back(race);
  }
  return unmatched;
}

std::vector<std::string> Without(const std::multiset<std::string>& races,
                                 const std::multiset<std::string>& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(races, others, std::back_inserter(rest));
  return rest;
}

// A build of the cases, and a size of the buffer.
class GpuCasesTogether : public GpuTest,
                         public testing::WithParamInterface<std::tuple<std::string, std::string>> {
};

TEST_P(GpuCasesTogether, GiveTheSameReportsInOneProcess) {
  const auto& [build, buffer] = GetParam();
  const std::string program = Built("tests/bin/cases_" + build);
  if (!std::filesystem::exists(program)) GTEST_SKIP() << "run scripts/setup-compilers";
  std::multiset<std::string> expected;
  for (const CaseRun& run : AllCaseRuns()) {
    if (run.build != "optimized" || run.form != "racy" || !IsBuilt(run.name, build)) continue;
    expected.merge(ExpectedRaces(run.source()));
  }
  const CheckedRun racy = Check({"--buffer-size", buffer, program, "all", "racy"});
  if (build == "clang") {
    EXPECT_THAT(Unmatched(expected, racy.Races()), testing::IsEmpty());
    EXPECT_THAT(Unmatched(racy.Races(), expected), testing::IsEmpty());
  } else {
    EXPECT_THAT(Without(expected, racy.Races()), testing::IsEmpty());
    EXPECT_THAT(Without(racy.Races(), expected), testing::IsEmpty());
  }
  const CheckedRun fixed = Check({"--buffer-size", buffer, program, "all", "fixed"});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
  EXPECT_EQ(fixed.Count("checked"), fixed.Count("launches")) << fixed.err;
}

INSTANTIATE_TEST_SUITE_P(, GpuCasesTogether,
                         testing::Combine(testing::Values("optimized", "debug"),
                                          testing::Values("96K", "384M")),
                         [](const auto& test) { return absl::StrJoin(test.param, "_"); });

INSTANTIATE_TEST_SUITE_P(OtherCompilers, GpuCasesTogether,
                         testing::Combine(testing::Values("cuda12", "clang"),
                                          testing::Values("384M")),
                         [](const auto& test) { return std::get<0>(test.param); });

using GpuCases = GpuTest;

TEST_F(GpuCases, TheExampleHasOneRaceAndItsFixNone) {
  const ScratchDirectory scratch;
  const std::string example = Built("examples/reduce");
  const CheckedRun racy = Check({"--record", RecordingPath("reduce.racy.wsr", scratch), example});
  EXPECT_EQ(racy.status, 66) << racy.err;
  EXPECT_EQ(racy.Races().size(), 1);
  const CheckedRun fixed =
      Check({"--record", RecordingPath("reduce.fixed.wsr", scratch), example, "--fixed"});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
}

TEST_F(GpuCases, TheSparseProductIsCleanUntilARaceIsPlanted) {
  const ScratchDirectory scratch;
  const std::string example = Built("examples/merge_spmv");
  const CheckedRun fixed = Check(
      {"--require-complete", "--record", RecordingPath("merge_spmv.fixed.wsr", scratch), example});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
  EXPECT_EQ(fixed.Count("checked"), 3);
  const CheckedRun racy =
      Check({"--record", RecordingPath("merge_spmv.racy.wsr", scratch), example, "--race"});
  EXPECT_EQ(racy.status, 66) << racy.err;
  EXPECT_THAT(racy.Races(),
              testing::ElementsAre(testing::StartsWith("error unsynchronized-blocks global")));
  EXPECT_THAT(racy.err, testing::HasSubstr("y[row] += sum;"));
}

TEST_F(GpuCases, TheStencilIsCleanUntilAHaloRaceIsPlanted) {
  const ScratchDirectory scratch;
  const std::string example = Built("examples/stencil");
  const CheckedRun fixed = Check(
      {"--require-complete", "--record", RecordingPath("stencil.fixed.wsr", scratch), example});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
  const CheckedRun racy =
      Check({"--record", RecordingPath("stencil.racy.wsr", scratch), example, "--race"});
  EXPECT_THAT(racy.Races(),
              testing::ElementsAre(testing::StartsWith("error unordered-streams global")))
      << racy.err;
}

}  // namespace
}  // namespace warpsan
