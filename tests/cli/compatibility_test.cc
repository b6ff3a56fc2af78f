// What users stored with an earlier release must open whole. tests/compatibility has a folder for
// each release, with files that it wrote. Those are never written again.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "tests/support/checked_run.h"
#include "tests/support/process.h"

namespace warpsan {
namespace {

// Each report's identity, whatever its wording.
std::set<std::string> Fingerprints(const CheckedRun& run) {
  std::set<std::string> fingerprints;
  for (const nlohmann::json& report : run.json.at("reports")) {
    fingerprints.insert(report.value("kind", "") + " " + report.value("fingerprint", ""));
  }
  return fingerprints;
}

// The parameter is the release. Its report, baseline and suppressions are of all its recordings.
class Compatibility : public testing::TestWithParam<std::string> {
 protected:
  static std::filesystem::path Folder() { return "tests/compatibility/" + GetParam(); }

  static CheckedRun StoredReport() {
    return {{}, nlohmann::json::parse(ReadFile(Folder() / "report.json"))};
  }

  // In the folder, where a recording finds only those sources that were kept with it.
  static CheckedRun CheckThere(const std::vector<std::string>& arguments) {
    const ScratchDirectory scratch;
    std::vector<std::string> command = {
        "env", "-C", Folder(), Built("bin/warpsan"), "--json", scratch.File("report")};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return {RunProgram(command), nlohmann::json::parse(ReadFile(scratch.File("report")))};
  }

  static std::vector<CheckedRun> ReplayAll(std::vector<std::string> options) {
    options.insert(options.begin(), "replay");
    std::vector<CheckedRun> runs;
    for (const auto& entry : std::filesystem::directory_iterator(Folder())) {
      if (entry.path().extension() != ".wsr") continue;
      options.push_back(entry.path().filename());
      runs.push_back(CheckThere(options));
      options.pop_back();
    }
    return runs;
  }

  static void ExpectAllExcused(std::vector<std::string> options, const char* as) {
    // A recording of that release lacks the phases of mbarriers.
    options.emplace_back("--allow-incomplete");
    int excused = 0;
    for (const CheckedRun& run : ReplayAll(options)) {
      EXPECT_EQ(run.status, 0) << run.err;
      excused += run.Count(as);
    }
    EXPECT_EQ(excused, StoredReport().Count("errors"));
  }
};

TEST_P(Compatibility, RecordingsGiveTheReportsThatTheyGaveThen) {
  std::multiset<std::string> races;
  std::set<std::string> fingerprints;
  std::set<std::string> gaps;
  int checked = 0;
  for (const CheckedRun& run : ReplayAll({})) {
    EXPECT_EQ(run.status, 66) << run.err;
    races.merge(run.Races());
    fingerprints.merge(Fingerprints(run));
    gaps.merge(run.Gaps());
    checked += run.Count("checked") + run.Count("checked_in_part");
  }
  EXPECT_EQ(races, StoredReport().Races());
  EXPECT_EQ(fingerprints, Fingerprints(StoredReport()));
  EXPECT_EQ(checked, StoredReport().Count("checked"));
  // It recorded no counts, bytes or parities.
  EXPECT_THAT(gaps, testing::ElementsAre("mbarrier-phases"));
}

TEST_P(Compatibility, AReportIsMergedWithNothingLost) {
  const CheckedRun merged = CheckThere({"merge", "report.json"});
  EXPECT_EQ(merged.status, 66) << merged.err;
  for (const char* part : {"summary", "reports"}) {
    // A later release may add fields.
    for (const nlohmann::json& change :
         nlohmann::json::diff(StoredReport().json.at(part), merged.json.at(part))) {
      EXPECT_EQ(change.at("op"), "add") << change;
    }
  }
}

TEST_P(Compatibility, ABaselineKnowsItsRaces) {
  ExpectAllExcused({"--baseline", "baseline.txt"}, "known");
  ExpectAllExcused({"--baseline", "report.json"}, "known");
}

TEST_P(Compatibility, SuppressionsHideTheirRaces) {
  ExpectAllExcused({"--suppressions", "suppressions.txt"}, "suppressed");
}

INSTANTIATE_TEST_SUITE_P(, Compatibility, testing::Values("0.1.0"));

}  // namespace
}  // namespace warpsan
