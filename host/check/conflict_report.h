// Turns a conflict between two operations into a finding.

#ifndef WARPSAN_HOST_CHECK_CONFLICT_REPORT_H_
#define WARPSAN_HOST_CHECK_CONFLICT_REPORT_H_

#include "host/check/stack_catalog.h"
#include "host/order/conflict.h"
#include "host/report/findings.h"

namespace warpsan {

void ReportConflict(const Conflict& conflict, int process, StackCatalog& stacks,
                    Findings& findings);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_CONFLICT_REPORT_H_
