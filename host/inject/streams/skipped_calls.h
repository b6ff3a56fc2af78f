// Counts the calls to the driver that may touch memory, and that warpsan does not follow.

#ifndef WARPSAN_HOST_INJECT_STREAMS_SKIPPED_CALLS_H_
#define WARPSAN_HOST_INJECT_STREAMS_SKIPPED_CALLS_H_

#include <string_view>

#include "host/inject/driver/call_hooks.h"

namespace warpsan {

// Of a call that CUDA 13.0 lacks, of which only the name is known. True unless that says that it
// only asks, or manages an object.
bool MayTouchMemory(std::string_view name);

// `count` gets each such call that succeeds.
void HookSkippedCalls(CallHooks& hooks, const CallHooks::Handler& count);

// `count` gets each call that shares memory with another process.
void HookSharingCalls(CallHooks& hooks, const CallHooks::Handler& count);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_STREAMS_SKIPPED_CALLS_H_
