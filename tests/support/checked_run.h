// A run of warpsan with its JSON report, and the reports that a test case expects.

#ifndef WARPSAN_TESTS_SUPPORT_CHECKED_RUN_H_
#define WARPSAN_TESTS_SUPPORT_CHECKED_RUN_H_

#include <nlohmann/json.hpp>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace warpsan {

// The recordings of examples/reduce.cu.
inline constexpr const char* kRacy = "tests/recordings/reduce.racy.wsr";
inline constexpr const char* kFixed = "tests/recordings/reduce.fixed.wsr";

struct CheckedRun : Finished {
  // The reports, and the other pairs that they stand for.
  std::vector<nlohmann::json> Pairs() const;

  // Each of those as "LEVEL KIND SPACE FILE:LINE FILE:LINE", the lower line first.
  std::multiset<std::string> Races() const;

  // The reasons why launches and other things were not checked in full.
  std::set<std::string> Gaps() const;

  int Count(const char* summary_field) const { return json.at("summary").at(summary_field); }

  nlohmann::json json;  // Discarded if warpsan wrote none.
  std::string json_text;
};

// Puts --json before `arguments`.
CheckedRun Check(std::vector<std::string> arguments);

// What the "expect:" comments of a source file ask for, in the form of Races(). Throws if there is
// none, or if a mark is missing or unused. tests/cases/harness.h describes them.
std::multiset<std::string> ExpectedRaces(const std::string& source_file);

// One way to run one file of tests/cases.
struct CaseRun {
  std::string source() const { return "tests/cases/" + name + ".cu"; }
  std::string recording() const {
    return "tests/recordings/" + name + "." + build + "." + form + ".wsr";
  }

  // Checks the errors and warnings, the exit status, and that everything was checked.
  void ExpectVerdict(const CheckedRun& run) const;

  friend std::ostream& operator<<(std::ostream& out, const CaseRun& run) {
    return out << run.name << "_" << run.build << "_" << run.form;
  }

  std::string name;
  std::string build;  // "optimized" or "debug".
  std::string form;   // "racy" or "fixed".
};

std::vector<CaseRun> AllCaseRuns();

}  // namespace warpsan

#endif  // WARPSAN_TESTS_SUPPORT_CHECKED_RUN_H_
