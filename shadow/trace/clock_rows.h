// The respects in which a warp makes progress, each in the order of its own instructions.

#ifndef WARPSAN_SHADOW_TRACE_CLOCK_ROWS_H_
#define WARPSAN_SHADOW_TRACE_CLOCK_ROWS_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

enum class ClockRow : uint8_t {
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
inline constexpr uint32_t kClockRows = static_cast<uint32_t>(ClockRow::kOperandLoads) + 1;
inline constexpr uint32_t kThreadRows = static_cast<uint32_t>(ClockRow::kBulkWrites) + 1;

inline constexpr uint32_t kWarpsPerWarpgroup = 4;

WARPSAN_HD constexpr uint32_t RowBit(ClockRow row) { return 1U << static_cast<uint32_t>(row); }

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_CLOCK_ROWS_H_
