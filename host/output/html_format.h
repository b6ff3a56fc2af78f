// A run as one web page, which has no script and loads nothing.

#ifndef WARPSAN_HOST_OUTPUT_HTML_FORMAT_H_
#define WARPSAN_HOST_OUTPUT_HTML_FORMAT_H_

#include <cstddef>
#include <string>

#include "host/report/report.h"

namespace warpsan {

// The most reports on a page, and the most entries in any of its lists.
inline constexpr size_t kMaxHtmlEntries = 500;

// New reports come first, and among them the gravest.
std::string FormatHtml(const RunResult& result);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_HTML_FORMAT_H_
