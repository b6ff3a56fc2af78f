// A frame with what is needed to tell whether it is the user's.

#ifndef WARPSAN_HOST_STACKS_RAW_FRAME_H_
#define WARPSAN_HOST_STACKS_RAW_FRAME_H_

#include "host/stacks/host_stack.h"

namespace warpsan {

// The part that a function's machine code plays in a launch with `<<<>>>`.
enum class LaunchRole {
  kUnknown,
  kLauncher,  // It holds the `<<<>>>`.
  kStub,      // nvcc wrote it, whatever its name.
};

struct RawFrame {
  HostFrame frame;
  LaunchRole role = LaunchRole::kUnknown;  // Of the function that an inlined frame is part of.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_RAW_FRAME_H_
