// Draws a timeline: a column for each lane, and time running down.

#ifndef WARPSAN_HOST_OUTPUT_TIMELINE_SVG_H_
#define WARPSAN_HOST_OUTPUT_TIMELINE_SVG_H_

#include <string>

#include "host/output/timeline.h"

namespace warpsan {

// An <svg> element for a page that has the classes of html_style.h.
std::string DrawTimeline(const Timeline& timeline);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_TIMELINE_SVG_H_
