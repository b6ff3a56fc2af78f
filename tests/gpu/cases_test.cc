// Every case on a GPU: live, and then replayed from the recording of that very run.

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/gpu/gpu_test.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

// With WARPSAN_KEEP_RECORDINGS set, recordings go to that folder and stay.
std::string RecordingPath(const std::string& recording, const ScratchDirectory& scratch) {
  const char* keep = std::getenv("WARPSAN_KEEP_RECORDINGS");
  return (keep != nullptr ? keep : scratch.path()) / std::filesystem::path(recording).filename();
}

// False for a case that needs another GPU than the tests were built for.
bool IsBuilt(const CaseRun& run) {
  static const std::string names =
      absl::StrCat("\n", RunProgram({Built("tests/bin/cases_optimized"), "--list"}).out);
  EXPECT_NE(names, "\n") << "cases_optimized lists no case";
  return names.find(absl::StrCat("\n", run.name, "\n")) != std::string::npos;
}

class GpuCase : public GpuTest, public testing::WithParamInterface<CaseRun> {};

TEST_P(GpuCase, GivesTheExpectedReports) {
  const CaseRun& run = GetParam();
  if (!IsBuilt(run)) GTEST_SKIP() << "this case needs another architecture";
  const ScratchDirectory scratch;
  const std::string recording = RecordingPath(run.recording(), scratch);
  run.ExpectVerdict(Check({"--memory-limit", "512M", "--record", recording,
                           Built("tests/bin/cases_" + run.build), run.name, run.form}));
  run.ExpectVerdict(Check({"replay", recording}));
}

INSTANTIATE_TEST_SUITE_P(, GpuCase, testing::ValuesIn(AllCaseRuns()),
                         testing::PrintToStringParamName());

// A build of the cases, and a size of the buffer.
class GpuCasesTogether : public GpuTest,
                         public testing::WithParamInterface<std::tuple<std::string, std::string>> {
};

TEST_P(GpuCasesTogether, GiveTheSameReportsInOneProcess) {
  const auto& [build, buffer] = GetParam();
  std::multiset<std::string> expected;
  std::set<std::string> gaps;
  int with_gaps = 0;
  for (const CaseRun& run : AllCaseRuns()) {
    if (run.build != build || run.form != "racy" || !IsBuilt(run)) continue;
    expected.merge(ExpectedRaces(run.source()));
    gaps.merge(run.ExpectedGaps());
    if (!run.ExpectedGaps().empty()) ++with_gaps;
  }
  const std::string program = Built("tests/bin/cases_" + build);
  const CheckedRun racy = Check({"--buffer-size", buffer, program, "all", "racy"});
  EXPECT_EQ(racy.Races(), expected) << racy.err;
  const CheckedRun fixed = Check({"--buffer-size", buffer, program, "all", "fixed"});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
  EXPECT_EQ(fixed.Gaps(), gaps) << fixed.err;
  EXPECT_EQ(fixed.Count("checked"), fixed.Count("launches") - with_gaps) << fixed.err;
}

INSTANTIATE_TEST_SUITE_P(, GpuCasesTogether,
                         testing::Combine(testing::Values("optimized", "debug"),
                                          testing::Values("96K", "384M")),
                         [](const auto& test) { return absl::StrJoin(test.param, "_"); });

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
