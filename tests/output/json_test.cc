// The JSON report, written and read back.

#include <gmock/gmock.h>

#include <random>

#include "absl/strings/str_replace.h"
#include "host/output/html_format.h"
#include "host/output/json_format.h"
#include "host/output/json_reader.h"
#include "host/output/junit_format.h"
#include "host/output/sarif_format.h"
#include "host/report/text_format.h"
#include "tests/output/samples.h"
#include "tests/support/mutate.h"

namespace warpsan {
namespace {

std::string Rewritten(const std::string& json) {
  const absl::StatusOr<RunResult> result = ParseJsonReport(json);
  return result.ok() ? FormatJson(*result) : std::string(result.status().message());
}

std::string Edited(const std::string& from, const std::string& to) {
  std::string json = FormatJson(FullRun(""));
  return json.replace(json.rfind(from), from.size(), to);
}

TEST(JsonReport, EveryFormatIsTheSameAfterARoundTrip) {
  const RunResult before = FullRun("<\"\\\x1b\n\xC3\xA9");
  const absl::StatusOr<RunResult> after = ParseJsonReport(FormatJson(before));
  ASSERT_TRUE(after.ok()) << after.status();
  EXPECT_EQ(FormatJson(*after), FormatJson(before));
  EXPECT_EQ(FormatHtml(*after), FormatHtml(before));
  EXPECT_EQ(FormatJunit(*after), FormatJunit(before));
  EXPECT_EQ(FormatSarif(*after, "/src"), FormatSarif(before, "/src"));
}

TEST(JsonReport, KindsThatShareANameStayApart) {
  for (auto number = static_cast<int>(HazardKind::kSameValue);
       number <= static_cast<int>(HazardKind::kUnorderedFree); ++number) {
    const auto kind = static_cast<HazardKind>(number);
    Report report = FullRun("").reports[kind == HazardKind::kUnsharedAcquire ? 1 : 0];
    report.kind = kind;
    const absl::StatusOr<RunResult> result = ParseJsonReport(FormatJson(RunWith({report})));
    ASSERT_TRUE(result.ok()) << result.status();
    EXPECT_EQ(result->reports.at(0).kind, kind);
    EXPECT_EQ(TextFormat(false).Race(result->reports.at(0)), TextFormat(false).Race(report));
  }
}

TEST(JsonReport, TakesWhatEditorsAndLaterReleasesAdd) {
  const std::string json = FormatJson(FullRun(""));
  EXPECT_EQ(Rewritten("\xEF\xBB\xBF" + absl::StrReplaceAll(json, {{"\n", "\r\n"}})), json);
  EXPECT_EQ(Rewritten(absl::StrReplaceAll(json, {{"{", R"({"new":{"reports":[-1.5,[{}]]},)"}})),
            json);
}

TEST(JsonReport, AnErrorNamesItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "not a warpsan report: it is empty"},
      {"[1]", "not a warpsan report"},
      {R"({"reports":[1],"format":"warpsan-inspection"})", "not a warpsan report"},
      {R"({"reports":[1],"format":"warpsan-report","version":2})",
       "a report of a newer version, 2; this warpsan reads version 1"},
      {"{\n\n?}", "line 3: not valid JSON"},
      {"{\n\"format\":", "line 2: the JSON is cut short"},
      {std::string(1'000'000, '['), "the JSON is nested too deeply"},
      {Edited("\"reports\"", "\"other\""), "reports is missing"},
      {Edited("\"why\"", "\"other\""), "reports[2].why is missing"},
      {Edited("\"count\":9", "\"count\":-9"), "reports[2].count must be a whole number, 0 or more"},
      {Edited("\"lost_records\":false", "\"lost_records\":0"),
       "summary.lost_records must be true or false"},
      {Edited("\"size\":4", "\"size\":3"),
       "reports[2].accesses[0].size must be 0 or a power of two"},
      {Edited("\"earlier_access\":0", "\"earlier_access\":2"),
       "reports[2].earlier_access must be at most 1"},
      {Edited("\"filtered\"", "\"novel\""),
       "summary.incomplete[0].reasons[0] has the unknown value \"novel\""},
      {Edited("\"error\"", "\"info\""), "reports[2].level is not that of the report's kind"},
      {Edited("\"wait\":{", R"("wait":{"frames":[],)"),
       "reports[1].weak_link.wait.frames must not be empty"}};
  for (const auto& [json, message] : cases) EXPECT_EQ(Rewritten(json), message);
}

TEST(JsonReport, DamageIsRefusedOrCanBePrinted) {
  const std::string json = FormatJson(FullRun(""));
  const std::vector<std::string> values = {"null", "[]", "{}",         "\"\"",
                                           "0",    "1",  "2147483647", "true"};
  std::mt19937 random(FuzzSeed());
  int accepted = 0;
  for (int round = 0; round < 6000; ++round) {
    std::string damaged = json;
    if (round % 2 == 0) {
      damaged = Mutate(json, random);
    } else if (const size_t at = json.find("\":", random() % json.size());
               at != std::string::npos) {
      // Damage to bytes seldom gets past the syntax.
      damaged.insert(at + 2, values[random() % values.size()] + ",\"other\":");
    }
    const absl::StatusOr<RunResult> result = ParseJsonReport(damaged);
    if (!result.ok()) continue;
    ++accepted;
    ASSERT_TRUE(ParseJsonReport(FormatJson(*result)).ok()) << damaged;
    ASSERT_THAT(FormatHtml(*result), testing::EndsWith("</html>\n"));
    ASSERT_THAT(FormatJunit(*result), testing::EndsWith("</testsuites>\n"));
    ASSERT_THAT(FormatSarif(*result, "/src"), testing::EndsWith("}]}\n"));
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace warpsan
