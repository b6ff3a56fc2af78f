// Which instructions of a kernel come too late for its device-scope fences to publish them.

#ifndef WARPSAN_HOST_CUBIN_INFER_LAST_FENCES_H_
#define WARPSAN_HOST_CUBIN_INFER_LAST_FENCES_H_

#include "host/cubin/elf/cubin.h"
#include "host/cubin/flow/kernel_flow.h"

namespace warpsan {

// Those that a fence may precede, and that neither a fence nor a barrier can follow. The kernel's
// own instructions come first in the set. It is empty if the flow is not known.
NodeSet AfterLastFence(const Cubin& cubin, const CubinFunction& kernel);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_LAST_FENCES_H_
