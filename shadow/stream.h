// The respects in which a warp makes progress, each in the order of its own instructions.

#ifndef WARPSAN_SHADOW_STREAM_H_
#define WARPSAN_SHADOW_STREAM_H_

#include <cstdint>

#include "shadow/portable.h"

namespace warpsan {

enum class Stream : uint8_t {
  // Operations that the issuing thread completes by waiting for a group.
  kCopies,  // cp.async.
  kBulkReads,
  kBulkWrites,
  kMma,  // Kept under the first warp of each warpgroup.

  kAccesses,      // Ordinary ones, and the issue of all others.
  kReleased,      // Those that more than a relaxed arrival has passed on to other blocks.
  kFencedHere,    // Those that a proxy fence of the knowing threads has followed.
  kFenced,        // Those that a proxy fence, and then a barrier, have followed.
  kOperandLoads,  // Reads that came before a wgmma of the warp, which its warpgroup waited for.
};
inline constexpr uint32_t kStreams = static_cast<uint32_t>(Stream::kOperandLoads) + 1;
inline constexpr uint32_t kThreadStreams = static_cast<uint32_t>(Stream::kBulkWrites) + 1;

inline constexpr uint32_t kWarpsPerWarpgroup = 4;

WARPSAN_HD constexpr uint32_t StreamBit(Stream stream) {
  return 1U << static_cast<uint32_t>(stream);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_STREAM_H_
