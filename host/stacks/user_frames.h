// The rule for which frames of a stack are the user's.

#ifndef WARPSAN_HOST_STACKS_USER_FRAMES_H_
#define WARPSAN_HOST_STACKS_USER_FRAMES_H_

#include <span>

#include "host/stacks/host_stack.h"
#include "host/stacks/raw_frame.h"

namespace warpsan {

// `frames` are innermost first. Only the two ends are trimmed, and a frame in doubt stays.
HostStack KeepUserFrames(std::span<const RawFrame> frames);

// Makes `stack` start at the user's innermost frame of `python`, which is not empty. The frames
// inside that one become its library frames, but for the interpreter's own.
void FoldIntoPython(std::span<const HostFrame> python, HostStack& stack);

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_USER_FRAMES_H_
