// Finds the pinned memory that can be watched, and which of it kernels can reach.
//
// Most pinned memory only stages copies, and a thread that fills it should not be held up by
// kernels that never see it. So it counts as a kernel's only once a pointer into it has gone to the
// GPU.

#ifndef WARPSAN_HOST_INJECT_PINNED_HOST_MEMORY_HOOKS_H_
#define WARPSAN_HOST_INJECT_PINNED_HOST_MEMORY_HOOKS_H_

#include "host/inject/driver/call_hooks.h"
#include "host/inject/driver/cuda_api.h"
#include "host/watch/access_watch.h"

namespace warpsan {

// `api` and `watch` must last.
void HookHostMemory(const CudaApi& api, AccessWatch& watch, CallHooks& hooks);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_PINNED_HOST_MEMORY_HOOKS_H_
