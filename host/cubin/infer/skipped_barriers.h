// Whether some threads can pass a barrier by, on their way to a place that others reach through it.

#ifndef WARPSAN_HOST_CUBIN_INFER_SKIPPED_BARRIERS_H_
#define WARPSAN_HOST_CUBIN_INFER_SKIPPED_BARRIERS_H_

#include <cstdint>

#include "host/cubin/flow/kernel_flow.h"

namespace warpsan {

enum class Passage : uint8_t { kNever, kAlways, kSometimes };

// Whether a thread passes the barrier before it comes to `place`. Both are nodes of one function.
Passage PassageOf(const KernelFlow& flow, int barrier, int place);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_SKIPPED_BARRIERS_H_
