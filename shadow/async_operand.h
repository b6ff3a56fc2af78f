// What the machine code says about the shared memory that an asynchronous instruction touches.

#ifndef WARPSAN_SHADOW_ASYNC_OPERAND_H_
#define WARPSAN_SHADOW_ASYNC_OPERAND_H_

#include <cstdint>

#include "shadow/portable.h"

namespace warpsan {

// How a wgmma operand lies in shared memory. Its callback gives only its start, and how many bytes
// it has.
struct MmaLayout {
  // The offset of one of its bytes / 16 granules. They are numbered so that each quarter of A holds
  // the rows of one warp. Unless it is `known`, only granule 0 can be asked for.
  WARPSAN_HD uint32_t OffsetOf(uint32_t start, uint32_t granule) const {
    return start + 16 * granule;
  }

  bool known = false;
};

// A tensor-map copy into the block's own shared memory.
struct TensorCopy {
  static constexpr uint32_t kNowhere = ~uint32_t{0};

  // The offset that it writes to when it completes on the mbarrier at this offset, or kNowhere.
  WARPSAN_HD uint32_t DestinationFor(uint32_t /*mbarrier*/) const { return kNowhere; }

  int32_t distance = 0;  // In instructions, from the arrival to the copy.
  uint32_t bytes = 0;    // That it is sure to write.
};

struct AsyncOperand {
  MmaLayout layout;
  TensorCopy copy;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ASYNC_OPERAND_H_
