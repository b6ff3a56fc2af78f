// What a launch's code and shape put beyond the analysis.

#ifndef WARPSAN_HOST_CHECK_LAUNCH_GAPS_H_
#define WARPSAN_HOST_CHECK_LAUNCH_GAPS_H_

#include <optional>
#include <set>

#include "host/cubin/infer/code_scan.h"
#include "host/events/events.h"
#include "host/report/vocabulary.h"
#include "shadow/trace/protocols.h"

namespace warpsan {

struct LaunchGaps {
  std::set<Gap> gaps;
  UnmodelledSync unmodelled = UnmodelledSync::kNone;
  Protocols protocols;  // What is left for the analysis to follow.
};

// Why no launch of this code is checked at all, if that is so.
std::optional<Gap> FindRefusal(const CodeFeatures& code);

LaunchGaps FindGaps(const CodeFeatures& code, const Launched& launch,
                    bool records_allocations = true);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_LAUNCH_GAPS_H_
