// What the machine code says about the shared memory that an asynchronous instruction touches.

#ifndef WARPSAN_SHADOW_TRACE_ASYNC_OPERAND_H_
#define WARPSAN_SHADOW_TRACE_ASYNC_OPERAND_H_

#include <cstdint>

#include "shadow/trace/cluster_shape.h"

namespace warpsan {

// How a wgmma operand lies in shared memory. Its callback gives only its start, and how many bytes
// it has.
//
// It is made of tiles of eight lines. A line runs along K, or if the operand is transposed along M
// or N. Swizzling then flips the low bits of a granule's number by those of its 128-byte row's.
struct MmaLayout {
  // The offset of one of its bytes / 16 granules. They are numbered so that each quarter of A holds
  // the rows of one warp. Unless it is `known`, only granule 0 can be asked for.
  WARPSAN_HD uint32_t OffsetOf(uint32_t start, uint32_t granule) const {
    if (!known) return start;
    const uint32_t line = transposed ? granule % 16 : granule / 2;
    const uint32_t column = transposed ? granule / 16 : granule % 2;
    const uint32_t last_column = (1U << swizzle) - 1;
    const uint32_t in_tile = (line % 8 << swizzle) + (column & last_column);
    const uint32_t offset =
        start + 16 * (line / 8 * next_lines + (column >> swizzle) * next_columns + in_tile);
    return offset ^ (offset >> 7 & last_column) << 4;
  }

  friend bool operator==(const MmaLayout&, const MmaLayout&) = default;

  bool known = false;
  bool transposed = false;
  uint8_t swizzle = 0;  // A tile's line has 1 << swizzle granules.
  // In granules, from a tile to the one that holds those. 0 if there is none.
  uint16_t next_lines = 0;
  uint16_t next_columns = 0;
};

// A tensor-map copy into the shared memory of the block that holds its mbarrier.
struct TensorCopy {
  static constexpr uint32_t kNowhere = ~uint32_t{0};

  // The offset that it writes to when it completes on the mbarrier at this offset, or kNowhere.
  WARPSAN_HD uint32_t DestinationFor(uint32_t mbarrier) const {
    constexpr uint32_t kAlignment = 128;
    constexpr uint32_t kWindowBytes = 256 << 10;
    const uint32_t destination = OffsetOfAddress(base + scale * mbarrier);
    const bool is_possible = destination % kAlignment == 0 && destination + bytes <= kWindowBytes;
    return bytes != 0 && is_possible ? destination : kNowhere;
  }

  int32_t distance = 0;  // In instructions, from the arrival to the copy.
  uint32_t bytes = 0;    // That it is sure to write.
  uint32_t base = 0;
  uint32_t scale = 0;
};

struct AsyncOperand {
  MmaLayout layout;
  TensorCopy copy;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_ASYNC_OPERAND_H_
