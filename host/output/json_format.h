// Reports and the summary as scripts read them. docs/formats.md describes the fields.

#ifndef WARPSAN_HOST_OUTPUT_JSON_FORMAT_H_
#define WARPSAN_HOST_OUTPUT_JSON_FORMAT_H_

#include <string>

#include "host/report/report.h"

namespace warpsan {

inline constexpr const char* kJsonFormat = "warpsan-report";

// Rises only when a field changes its meaning or goes away.
inline constexpr int kJsonVersion = 1;

// Each report is on a line of its own.
std::string FormatJson(const RunResult& result);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_JSON_FORMAT_H_
