// Every recording in tests/recordings. A replay is the costly part, so one test asks all that is to
// be asked of it.

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "host/output/json_format.h"
#include "host/output/json_reader.h"
#include "host/report/diagnosis.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

// Each with its case, if it is of one. A case that lacks its recording is here too, and fails.
std::map<std::string, std::optional<CaseRun>> AllRecordings() {
  std::map<std::string, std::optional<CaseRun>> recordings;
  for (const CaseRun& run : AllCaseRuns()) recordings[run.recording()] = run;
  for (const auto& entry : std::filesystem::directory_iterator("tests/recordings")) {
    if (entry.path().extension() == ".wsr") recordings.try_emplace(entry.path());
  }
  return recordings;
}

// All of the JSON report but how often each race was seen. That is only a lower bound, which leaves
// out the turns of a poll that were skipped, for one.
nlohmann::json WithoutCounts(const CheckedRun& run) {
  nlohmann::json json = run.json;
  for (nlohmann::json& report : json.at("reports")) report.erase("count");
  return json;
}

void ExpectTheSameInReferenceMode(const std::string& path, const CheckedRun& usual) {
  const CheckedRun reference = Check({"replay", "--level", "info", "--disable", "all", path});
  EXPECT_EQ(nlohmann::json::diff(WithoutCounts(usual), WithoutCounts(reference)),
            nlohmann::json::array());
  EXPECT_EQ(usual.status, reference.status);
}

void ExpectToSurviveARoundTrip(const std::string& json) {
  absl::StatusOr<RunResult> result = ParseJsonReport(json);
  ASSERT_TRUE(result.ok()) << result.status();
  EXPECT_EQ(FormatJson(*result), json);
  // The advice depends on all that tells one race from another.
  for (Report& report : result->reports) Diagnose(report);
  EXPECT_EQ(FormatJson(*result), json);
}

constexpr int kShards = 16;

class EveryRecording : public testing::TestWithParam<int> {};

TEST_P(EveryRecording, HasItsVerdictInBothModesAndInItsJson) {
  const auto recordings = AllRecordings();
  ASSERT_GT(recordings.size(), kShards);
  int index = 0;
  for (const auto& [path, of_case] : recordings) {
    if (index++ % kShards != GetParam()) continue;
    SCOPED_TRACE(path);
    const CheckedRun run = Check({"replay", "--level", "info", path});
    ASSERT_FALSE(run.json.is_discarded()) << run.err;
    ASSERT_GT(run.Count("launches"), 0);
    if (of_case.has_value()) of_case->ExpectVerdict(run);
    ExpectTheSameInReferenceMode(path, run);
    ExpectToSurviveARoundTrip(run.json_text);
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryRecording, testing::Range(0, kShards));

}  // namespace
}  // namespace warpsan
