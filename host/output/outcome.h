// What went wrong in a run, in the terms that its output files share.

#ifndef WARPSAN_HOST_OUTPUT_OUTCOME_H_
#define WARPSAN_HOST_OUTPUT_OUTCOME_H_

#include <string>
#include <vector>

#include "host/report/report.h"

namespace warpsan {

inline bool CountsAgainstRun(const Report& report) {
  return report.standing == Standing::kNew && FailsRun(report.kind);
}

// Whatever is wrong besides the reports. A run whose exit status is not 0 has a problem, or lists a
// report that counts against it.
std::vector<std::string> ProblemsOf(const RunResult& result);

// The last line of the text output.
std::string SummaryLineOf(const RunResult& result);

// "known.txt:3: its text".
std::string DescribeEntry(const UnusedEntry& entry);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_OUTCOME_H_
