// How a run ends.

#ifndef WARPSAN_HOST_REPORT_EXIT_STATUS_H_
#define WARPSAN_HOST_REPORT_EXIT_STATUS_H_

#include "host/report/report.h"

namespace warpsan {

inline constexpr int kExitUsage = 2;
inline constexpr int kExitRace = 66;
inline constexpr int kExitCheckFailed = 125;
inline constexpr int kExitCannotExecute = 126;
inline constexpr int kExitNotFound = 127;

struct ExitPolicy {
  int race_status = kExitRace;
  bool require_complete = false;
};

// `program_status` is the program's exit status, or 128 + N after signal N.
inline int ExitStatus(const Summary& summary, int program_status, const ExitPolicy& policy) {
  if (program_status != 0) return program_status;
  // A race status of 0 turns races off as a reason to fail, and no other.
  if (summary.errors + summary.warnings > 0 && policy.race_status != 0) return policy.race_status;
  const bool failed = !summary.failures.empty() || summary.lost_records ||
                      summary.checked + summary.checked_in_part == 0;
  return failed || (policy.require_complete && !summary.is_complete()) ? kExitCheckFailed : 0;
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_EXIT_STATUS_H_
