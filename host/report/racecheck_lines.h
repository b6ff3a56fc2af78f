// The lines that scripts and CTest's CudaSanitizer mode look for in racecheck's output. CTest
// counts a defect for each that starts with equal signs, but for the summary, so a report has just
// one.

#ifndef WARPSAN_HOST_REPORT_RACECHECK_LINES_H_
#define WARPSAN_HOST_REPORT_RACECHECK_LINES_H_

#include <string>

#include "host/report/report.h"

namespace warpsan {

std::string RacecheckHeading(const Report& report);

// For a check that fell short, and for a program that failed.
std::string RacecheckErrors(bool fell_short, int program_status);

// A check that fell short counts as an error, so that a search for "0 hazards" does not pass it.
std::string RacecheckSummary(const Summary& summary, bool fell_short);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_RACECHECK_LINES_H_
