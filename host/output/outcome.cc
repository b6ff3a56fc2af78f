#include "host/output/outcome.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "host/base/text.h"
#include "host/report/exit_status.h"
#include "host/report/wording.h"

namespace warpsan {

std::vector<std::string> ProblemsOf(const RunResult& result) {
  const Summary& summary = result.summary;
  std::vector<std::string> problems;
  if (result.program_status != 0) {
    problems.push_back(absl::StrCat("the program failed with status ", result.program_status));
  }
  for (const std::string& failure : summary.failures) {
    problems.push_back("the check failed: " + Printable(failure));
  }
  if (summary.lost_records) problems.emplace_back("records were lost");
  if (summary.checked + summary.checked_in_part == 0 && result.exit_status != 0) {
    problems.emplace_back("no launch was checked");
  }
  if (const std::string advice = AdviseExcuses(summary); !advice.empty() && result.fell_short)
    problems.push_back(advice);
  if (!problems.empty() || result.exit_status == 0) return problems;
  if (result.exit_status == kExitCheckFailed && !summary.is_complete()) {
    return {"a complete check was required, and this one is not"};
  }
  if (std::ranges::any_of(result.reports, CountsAgainstRun)) return {};
  return {absl::StrCat("warpsan exited with status ", result.exit_status)};
}

std::string SummaryLineOf(const RunResult& result) {
  const auto is_info = [](const Report& report) { return report.level() == Level::kInfo; };
  return SummaryLine(result.summary, std::ranges::any_of(result.reports, is_info));
}

std::string DescribeEntry(const UnusedEntry& entry) {
  return Printable(absl::StrCat(entry.file, ":", entry.line, ": ", entry.text));
}

}  // namespace warpsan
