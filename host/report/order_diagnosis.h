// The why and the fix of races between two launches, copies or the like.

#ifndef WARPSAN_HOST_REPORT_ORDER_DIAGNOSIS_H_
#define WARPSAN_HOST_REPORT_ORDER_DIAGNOSIS_H_

#include "host/report/report.h"

namespace warpsan {

// Returns false, with nothing set, if the race is within one launch.
bool DiagnoseOrder(Report& report);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_ORDER_DIAGNOSIS_H_
