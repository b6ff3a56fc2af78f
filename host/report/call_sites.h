// Finds the user's calls behind a race, and says when a call stands for an access.

#ifndef WARPSAN_HOST_REPORT_CALL_SITES_H_
#define WARPSAN_HOST_REPORT_CALL_SITES_H_

#include <optional>
#include <string>
#include <vector>

#include "host/report/report.h"

namespace warpsan {

// The frames at lines of the user's, innermost first.
std::vector<const HostFrame*> OwnFrames(const HostStack& stack);

// Sets the call site of the launch, or of both operations, without its source. It is the user's
// innermost frame. Where two operations share that, as behind a wrapper, it is where the user's
// frames part, if they do.
void FindCallSites(Report& report);

// Whether it has a line that somebody wrote, and not a generated one.
bool HasWrittenLine(const Frame& frame);

// The call site of a side of a race between operations, if that has a line. Otherwise null.
const CallSite* CallLineOf(const ReportedAccess& access);

// The line that a report shows for an access. Between operations that is the user's call, unless
// the access has a written line.
struct ShownLine {
  Frame frame;
  const std::optional<std::string>& source;
  const Excerpt& excerpt;
  bool is_call = false;
};
ShownLine LineOf(const ReportedAccess& access);

// Its ShortLocation.
std::string PlaceOf(const ReportedAccess& access);

// Whether the access shows no line, in code that the user may be able to build with lines.
bool LacksBuildableLine(const Report& report, const ReportedAccess& access);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_CALL_SITES_H_
