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
  bool require_complete = false;  // Then no excuse counts.
  bool require_launch = true;     // Otherwise a run may pass that had nothing to check.
};

// Whether something is wrong with the run that no excuse can mend.
inline bool EndedBadly(const Summary& summary, const ExitPolicy& policy) {
  const bool may_be_idle = !policy.require_launch && summary.launches() == summary.filtered();
  return !summary.failures.empty() || summary.lost_records ||
         (summary.checked + summary.checked_in_part == 0 && !may_be_idle) ||
         (policy.require_complete && !summary.is_complete());
}

// Whether the run's silence says too little for it to pass.
inline bool FellShort(const Summary& summary, const ExitPolicy& policy) {
  return EndedBadly(summary, policy) || !summary.OpenGaps().empty();
}

// `program_status` is the program's exit status, or 128 + N after signal N.
inline int ExitStatus(const Summary& summary, int program_status, const ExitPolicy& policy) {
  if (program_status != 0) return program_status;
  // A race status of 0 turns races off as a reason to fail, and no other.
  if (summary.errors + summary.warnings > 0 && policy.race_status != 0) return policy.race_status;
  return FellShort(summary, policy) ? kExitCheckFailed : 0;
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_EXIT_STATUS_H_
