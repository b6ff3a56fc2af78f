// The why and the fix of races that involve asynchronous operations, mbarriers or clusters.

#ifndef WARPSAN_HOST_REPORT_PIPELINE_DIAGNOSIS_H_
#define WARPSAN_HOST_REPORT_PIPELINE_DIAGNOSIS_H_

#include "host/report/report.h"

namespace warpsan {

// For a report with no link. Returns false, with nothing set, if it is of another sort.
bool DiagnosePipeline(Report& report);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_PIPELINE_DIAGNOSIS_H_
