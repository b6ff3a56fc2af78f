// One report on the HTML page.

#ifndef WARPSAN_HOST_OUTPUT_HTML_REPORT_H_
#define WARPSAN_HOST_OUTPUT_HTML_REPORT_H_

#include <string>

#include "host/report/report.h"

namespace warpsan {

// `id` is the anchor of the report's element, and must need no escaping.
std::string HtmlIndexEntry(const Report& report, const std::string& id);
std::string HtmlArticle(const Report& report, const std::string& id);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_HTML_REPORT_H_
