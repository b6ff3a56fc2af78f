// Writes the suppressions that would hide a run's reports.

#ifndef WARPSAN_HOST_TRIAGE_SUPPRESSION_WRITER_H_
#define WARPSAN_HOST_TRIAGE_SUPPRESSION_WRITER_H_

#include <string>

#include "host/report/report.h"

namespace warpsan {

// One entry for each new error and warning, which names its pair and its kind. A pair's milder
// kinds have theirs too, as they would appear once its worst is suppressed.
std::string FormatSuppressions(const RunResult& result);

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_SUPPRESSION_WRITER_H_
