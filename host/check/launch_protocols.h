// The synchronization that a launch's code and shape ask the analysis to follow.

#ifndef WARPSAN_HOST_CHECK_LAUNCH_PROTOCOLS_H_
#define WARPSAN_HOST_CHECK_LAUNCH_PROTOCOLS_H_

#include "host/cubin/infer/code_scan.h"
#include "host/events/events.h"
#include "shadow/trace/protocols.h"

namespace warpsan {

Protocols ProtocolsOf(const CodeFeatures& code, const Launched& launch);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_LAUNCH_PROTOCOLS_H_
