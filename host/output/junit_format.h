// A run as the test results that CI services show.

#ifndef WARPSAN_HOST_OUTPUT_JUNIT_FORMAT_H_
#define WARPSAN_HOST_OUTPUT_JUNIT_FORMAT_H_

#include <string>

#include "host/report/report.h"

namespace warpsan {

// One test case for the run itself, and one for each report.
std::string FormatJunit(const RunResult& result);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_JUNIT_FORMAT_H_
