// The rule for which frames of a stack are the user's.

#ifndef WARPSAN_HOST_STACKS_USER_FRAMES_H_
#define WARPSAN_HOST_STACKS_USER_FRAMES_H_

#include <span>

#include "host/stacks/host_stack.h"
#include "host/stacks/raw_frame.h"

namespace warpsan {

// `frames` are innermost first. Only the two ends are trimmed, and a frame in doubt stays.
HostStack KeepUserFrames(std::span<const RawFrame> frames);

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_USER_FRAMES_H_
