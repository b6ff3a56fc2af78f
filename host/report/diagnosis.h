// Says in words what a race lacks and how to mend it.

#ifndef WARPSAN_HOST_REPORT_DIAGNOSIS_H_
#define WARPSAN_HOST_REPORT_DIAGNOSIS_H_

#include "host/report/report.h"

namespace warpsan {

// Sets report.why and report.fix from the rest of the report.
void Diagnose(Report& report);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_DIAGNOSIS_H_
