// Follows CUDA arrays, and tells the patches what each texture object and surface object stands
// for.

#ifndef WARPSAN_HOST_INJECT_LAUNCHES_TEXTURE_HOOKS_H_
#define WARPSAN_HOST_INJECT_LAUNCHES_TEXTURE_HOOKS_H_

#include "host/inject/driver/call_hooks.h"
#include "host/inject/launches/tracker.h"
#include "host/inject/link/step_log.h"
#include "host/inject/streams/stream_table.h"

namespace warpsan {

// The first three must last.
void HookTextures(StepLog& log, StreamTable& streams, Tracker& tracker, CallHooks& hooks);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LAUNCHES_TEXTURE_HOOKS_H_
