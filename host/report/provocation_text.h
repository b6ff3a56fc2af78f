// Says in words what `warpsan provoke` has made of a race.

#ifndef WARPSAN_HOST_REPORT_PROVOCATION_TEXT_H_
#define WARPSAN_HOST_REPORT_PROVOCATION_TEXT_H_

#include <string>
#include <vector>

#include "host/report/report.h"

namespace warpsan {

// A line for each order, if the accesses met, and then the conclusion. Empty with no provocation.
std::vector<std::string> DescribeProvocation(const Report& report);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_PROVOCATION_TEXT_H_
