// Tells the user's frames from the toolkit's.

#ifndef WARPSAN_HOST_CHECK_CALL_PATH_H_
#define WARPSAN_HOST_CHECK_CALL_PATH_H_

#include <vector>

#include "host/report/report.h"

namespace warpsan {

// Splits `frames`, innermost first and not empty, at the first one in a file of the user's. If
// there is none, the location is the innermost frame that has a line, or else the innermost of all.
CallPath SplitAtUserFrame(std::vector<Frame> frames);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_CALL_PATH_H_
