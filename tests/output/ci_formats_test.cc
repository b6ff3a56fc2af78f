// SARIF and JUnit, and the schemas, judged by parsers other than ours.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "host/output/json_format.h"
#include "host/output/json_reader.h"
#include "host/output/junit_format.h"
#include "host/output/sarif_format.h"
#include "tests/output/samples.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kReportSchema = "docs/report.schema.json";
constexpr const char* kSarifSchema = ".deps/sarif/schema.json";

// What the schema objects to.
std::string Violations(const std::string& schema_file, const std::string& json) {
  const Finished run = RunPython("path = '" + schema_file + R"py('
import json, jsonschema, sys
schema = json.load(open(path))
validator = jsonschema.validators.validator_for(schema)
validator.check_schema(schema)
for error in validator(schema).iter_errors(json.load(open(sys.argv[1]))):
    print(list(error.path), error.message[:200]))py",
                                 json);
  return run.status == 0 ? run.out : "no verdict: " + run.err;
}

// Each test case's outcome, once the suite's counts are found to agree.
std::string Outcomes(const RunResult& result) {
  const Finished run = RunPython(R"py(
import sys, xml.etree.ElementTree
suite = xml.etree.ElementTree.parse(sys.argv[1]).find('testsuite')
outcomes = [case[0].tag.replace('system-out', 'passed') for case in suite]
assert int(suite.get('tests')) == len(outcomes)
for count, outcome in ('failures', 'failure'), ('errors', 'error'), ('skipped', 'skipped'):
    assert int(suite.get(count)) == outcomes.count(outcome), count
print(*outcomes, end=''))py",
                                 FormatJunit(result));
  return run.out + run.err;
}

class WithPython : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(kPython) || !std::filesystem::exists(kSarifSchema) ||
        RunPython("import jsonschema", "").status != 0) {
      GTEST_SKIP() << "needs scripts/setup-checks";
    }
  }
};

using Schemas = WithPython;
using Junit = WithPython;

TEST_F(Schemas, AcceptRealAndHostileRuns) {
  RunResult all = FullRun(HostileText());
  for (const std::string& recording : RacyRecordings()) {
    if (recording.find(".debug.") != std::string::npos) continue;
    const RunResult one = ParseJsonReport(ReplayedJson(recording)).value();
    all.reports.insert(all.reports.end(), one.reports.begin(), one.reports.end());
  }
  for (const RunResult& result : {all, RunResult()}) {
    EXPECT_EQ(Violations(kReportSchema, FormatJson(result)), "");
    EXPECT_EQ(Violations(kSarifSchema, FormatSarif(result, "/src")), "");
  }
}

TEST_F(Schemas, KnowEveryKindAndReasonAndNoOther) {
  RunResult result = FullRun("");
  for (auto kind = static_cast<int>(HazardKind::kSameValue);
       kind <= static_cast<int>(HazardKind::kUnorderedFree); ++kind) {
    result.reports.emplace_back(SampleRace()).kind = static_cast<HazardKind>(kind);
  }
  for (int gap = 0; gap <= static_cast<int>(Gap::kToolFailed); ++gap) {
    result.summary.incomplete[0].gaps.push_back(static_cast<Gap>(gap));
  }
  EXPECT_EQ(Violations(kReportSchema, FormatJson(result)), "");
  result.reports[0].kind = HazardKind::kUndecided;
  EXPECT_THAT(Violations(kReportSchema, FormatJson(result)), HasSubstr("['reports', 0, 'kind']"));
}

TEST_F(Junit, HasACaseForTheRunAndForEachReport) {
  Report info = SampleRace();
  info.kind = HazardKind::kSameValue;
  EXPECT_EQ(Outcomes(RunWith({})), "passed");
  EXPECT_EQ(Outcomes(RunWith({SampleRace(), info})), "passed failure passed");
  EXPECT_THAT(FormatJunit(RunWith({SampleRace()})), HasSubstr("41 | tile[t] = 41;\n"));
}

TEST_F(Junit, IsNeverGreenForAFailedRun) {
  const std::vector<std::pair<RunResult, std::string>> runs = {
      {{.exit_status = 125}, "no launch was checked"},
      {{.summary = {.checked = 1}, .program_status = 3, .exit_status = 3}, "with status 3"},
      {{.summary = {.checked = 1, .failures = {"no GPU"}}, .exit_status = 125}, "no GPU"},
      {{.summary = {.checked = 1, .lost_records = true}, .exit_status = 125}, "records were lost"},
      {{.summary = {.checked = 1, .not_checked = 1}, .exit_status = 125}, "a complete check"},
      {{.summary = {.warnings = 1, .checked = 1}, .exit_status = 66}, "with status 66"}};
  for (const auto& [result, cause] : runs) {
    EXPECT_EQ(Outcomes(result), "error") << cause;
    EXPECT_THAT(FormatJunit(result), HasSubstr(cause));
    EXPECT_THAT(FormatSarif(result, ""), HasSubstr(R"("executionSuccessful":false)"));
  }
}

TEST_F(Junit, HostileTextStaysText) {
  const RunResult result = FullRun(HostileText());
  EXPECT_EQ(Outcomes(result), "error failure skipped skipped");
  EXPECT_THAT(FormatJunit(result), HasSubstr("\\x00\uFFFD\uFFFD"));
  EXPECT_THAT(FormatJunit(result), Not(HasSubstr("<img")));
}

TEST(Sarif, NamesBothPlacesRelativeToTheBase) {
  const RunResult result = RunWith({SampleRace(" #\xC3\xA9")});
  const std::string sarif = FormatSarif(result, "/src/");
  const std::string file =
      R"("physicalLocation":{"artifactLocation":{"uri":"sum%20%23%C3%A9.cu","uriBaseId":"SRCROOT"})";
  EXPECT_THAT(sarif, HasSubstr(R"("locations":[{)" + file + R"(,"region":{"startLine":41,)"));
  EXPECT_THAT(sarif, HasSubstr(R"([{"id":1,)" + file + R"(,"region":{"startLine":18,)"));
  EXPECT_THAT(sarif, HasSubstr(R"({"uri":"file:///other/main.cu"})"));
  EXPECT_THAT(sarif, HasSubstr(R"("partialFingerprints":{"warpsan/v1":"0123456789abcdef"})"));
  EXPECT_THAT(sarif, HasSubstr(R"("executionSuccessful":true)"));
  EXPECT_THAT(sarif, Not(HasSubstr("baselineState")));
  EXPECT_THAT(FormatSarif(result, "/sr"), HasSubstr(R"("uri":"file:///src/sum%20)"));
}

TEST(Sarif, WithoutLinesALocationIsThatOfItsLaunchOrAStandIn) {
  Report report = SampleRace();
  report.accesses[0].path = report.accesses[1].path = {{{.function = "sum", .offset = 0x1a0}}};
  const auto expect_at = [&](const std::string& uri, int line) {
    const auto result =
        nlohmann::json::parse(FormatSarif(RunWith({report}), "/src"))["runs"][0]["results"][0];
    for (const nlohmann::json& location : {result["locations"][0], result["relatedLocations"][0]}) {
      EXPECT_EQ(location.at("physicalLocation").at("artifactLocation").at("uri"), uri);
      EXPECT_EQ(location.at("physicalLocation").at("region").at("startLine"), line);
      EXPECT_EQ(location.at("logicalLocations").at(0).at("fullyQualifiedName"), "sum+0x1a0");
    }
  };
  report.launch.stack = nullptr;
  expect_at("no-line-information", 1);
  report.launch.stack = std::make_shared<HostStack>(
      HostStack{"", {{.module = "libtorch.so"}, {.file = "/src/main.cc", .line = 7}}});
  expect_at("main.cc", 7);
}

TEST(Sarif, TellsStandingsAndGapsAndLeavesOutWhatIsSuppressed) {
  const RunResult result = FullRun("");
  const std::string sarif = FormatSarif(result, "");
  EXPECT_THAT(sarif, HasSubstr(R"("baselineState":"new")"));
  EXPECT_THAT(sarif, HasSubstr(R"("baselineState":"unchanged")"));
  EXPECT_THAT(sarif, HasSubstr(R"({"level":"warning","message":{"text":"not checked: skipped,)"));
  const auto suppressed =
      std::ranges::count(result.reports, Standing::kSuppressed, &Report::standing);
  ASSERT_GT(suppressed, 0);
  EXPECT_EQ(nlohmann::json::parse(sarif)["runs"][0]["results"].size(),
            result.reports.size() - suppressed);
}

TEST(Sarif, KeepsTheGravestResultsThatGitHubTakes) {
  Report info = {.kind = HazardKind::kSameValue};
  info.accesses[0].path = info.accesses[1].path = {{{.function = "f"}}};
  std::vector<Report> reports(25'001, info);
  reports.push_back(SampleRace());
  const std::string sarif = FormatSarif(RunWith(std::move(reports)), "");
  EXPECT_THAT(sarif, HasSubstr("2 more results would be listed by --json"));
  EXPECT_THAT(sarif, HasSubstr("\"results\":[\n{\"ruleId\":\"missing-barrier\""));
}

TEST(Sarif, AMessageHasNoPlaceholderOrLinkButItsOwn) {
  const std::string sarif = FormatSarif(RunWith({SampleRace("{0}[a](1)")}), "");
  EXPECT_THAT(sarif, HasSubstr(R"text(fix: add one{{0}}\\[a\\](1)")text"));
  EXPECT_THAT(sarif, HasSubstr(R"text("snippet":{"text":"tile[t] = 41;{0}[a](1)"})text"));
}

}  // namespace
}  // namespace warpsan
