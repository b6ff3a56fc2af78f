#include "tests/support/checked_run.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <stdexcept>
#include <utility>

namespace warpsan {
namespace {

using Location = std::pair<std::string, int>;

std::string FileName(const std::string& path) { return std::filesystem::path(path).filename(); }

std::string Describe(std::string text, const Location& a, const Location& b) {
  for (const Location& location : {std::min(a, b), std::max(a, b)}) {
    text += " " + location.first + ":" + std::to_string(location.second);
  }
  return text;
}

// The values of a source file's comment lines "// NAME: VALUE".
std::set<std::string> Directives(const std::string& source_file, const std::string& name) {
  const std::string prefix = "// " + name + ": ";
  std::set<std::string> values;
  std::ifstream source(source_file);
  for (std::string line; std::getline(source, line);) {
    if (line.starts_with(prefix)) values.insert(line.substr(prefix.size()));
  }
  return values;
}

}  // namespace

std::vector<nlohmann::json> CheckedRun::Pairs() const {
  std::vector<nlohmann::json> pairs;
  for (const nlohmann::json& report : json.at("reports")) {
    pairs.push_back(report);
    for (const auto& pair : report.value("other_pairs", nlohmann::json())) pairs.push_back(pair);
  }
  return pairs;
}

std::multiset<std::string> CheckedRun::Races() const {
  std::multiset<std::string> races;
  for (const nlohmann::json& report : Pairs()) {
    const auto location = [&](int side) -> Location {
      const nlohmann::json& frame = report.at("accesses").at(side).at("frames").at(0);
      if (frame.at("file").is_null()) return {"?", 0};
      return {FileName(frame.at("file")), frame.at("line")};
    };
    const std::string space = report.at("memory").at("space");
    const std::string race =
        Describe(report.value("level", "") + " " + report.value("kind", "") + " " + space,
                 location(0), location(1));
    // Between operations, two lines have a report for each pair of calls.
    if (report.at("missing_order").is_null() || !races.contains(race)) races.insert(race);
  }
  return races;
}

std::set<std::string> CheckedRun::Gaps() const {
  std::set<std::string> gaps;
  for (const nlohmann::json& kernel : json.at("summary").at("incomplete")) {
    gaps.merge(kernel.at("reasons").get<std::set<std::string>>());
  }
  for (const nlohmann::json& omission : json.at("summary").at("omissions"))
    gaps.insert(omission.at("reason"));
  return gaps;
}

CheckedRun Check(std::vector<std::string> arguments) {
  const ScratchDirectory scratch;
  arguments.insert(arguments.begin(), {"--json", scratch.File("report.json")});
  const Finished finished = RunWarpsan(std::move(arguments));
  const std::string json = ReadFile(scratch.File("report.json"));
  return {finished, nlohmann::json::parse(json, nullptr, false), json};
}

std::multiset<std::string> ExpectedRaces(const std::string& source_file) {
  const std::regex expectation(R"(^(?://|#) expect: (\S+ \S+ \S+) (\w) (\w)$)");
  const std::regex mark(R"((?://|#) \[(\w)\])");
  std::vector<std::array<std::string, 3>> expectations;
  std::map<std::string, Location> marks;
  std::ifstream source(source_file);
  int number = 0;
  for (std::string line; std::getline(source, line);) {
    ++number;
    std::smatch match;
    if (std::regex_search(line, match, expectation)) {
      expectations.push_back({match[1], match[2], match[3]});
    } else if (std::regex_search(line, match, mark)) {
      marks[match[1]] = {FileName(source_file), number};
    }
  }
  std::multiset<std::string> races;
  std::set<std::string> used;
  for (const auto& [text, a, b] : expectations) {
    races.insert(Describe(text, marks.at(a), marks.at(b)));
    used.insert({a, b});
  }
  if (races.empty() || used.size() != marks.size()) {
    throw std::runtime_error(source_file + " has no expectation, or a mark that none uses");
  }
  return races;
}

void CaseRun::ExpectVerdict(const CheckedRun& run) const {
  SCOPED_TRACE(run.err);
  ASSERT_FALSE(run.json.is_discarded());
  const bool racy = form == "racy";
  std::multiset<std::string> races = run.Races();
  std::erase_if(races, [](const std::string& race) { return race.starts_with("info "); });
  EXPECT_EQ(races, racy ? ExpectedRaces(source()) : std::multiset<std::string>());
  EXPECT_EQ(run.status, racy ? 66 : 0);
  EXPECT_EQ(run.Gaps(), std::set<std::string>());
  EXPECT_EQ(run.Count("checked"), run.Count("launches"));
  EXPECT_TRUE(run.json.at("summary").at("failures").empty());
}

std::vector<CaseRun> AllCaseRuns() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("tests/cases")) {
    if (entry.path().extension() == ".cu") names.insert(entry.path().stem());
  }
  std::vector<CaseRun> runs;
  for (const std::string& name : names) {
    const std::set<std::string> only = Directives("tests/cases/" + name + ".cu", "build");
    for (const char* build : {"optimized", "debug"}) {
      if (!only.empty() && !only.contains(build)) continue;
      for (const char* form : {"racy", "fixed"}) runs.push_back({name, build, form});
    }
  }
  return runs;
}

}  // namespace warpsan
