// The shared memory that one warp's record of a wgmma reads: its own rows of A, and all of B.

#ifndef WARPSAN_SHADOW_WITNESS_MMA_OPERANDS_H_
#define WARPSAN_SHADOW_WITNESS_MMA_OPERANDS_H_

#include <cstdint>

#include "shadow/trace/async_operand.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/code_map.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/record.h"
#include "shadow/witness/shared_shadow.h"
#include "shadow/witness/witness.h"

namespace warpsan {

inline constexpr uint32_t kMmaOperands = 2;

// The granules from `first` up to `end`.
struct MmaOperand {
  // `index` is 0 for A and 1 for B. It has no granules if it is in registers, or faults.
  WARPSAN_HD static MmaOperand Of(const CodeMap& code, const Instruction& instruction,
                                  const Transfer& transfer, uint32_t warp, uint32_t index) {
    if (index >= instruction.operands) return {};
    const Transfer::End& operand = index == 0 ? transfer.ends[0] : transfer.ends[1];
    const MmaLayout& layout = code.operands[instruction.first_operand + index].layout;
    const uint32_t granules = operand.bytes / kGranuleBytes;
    const uint32_t share = index == 0 ? granules / kWarpsPerWarpgroup : granules;
    const uint32_t first = index == 0 ? warp % kWarpsPerWarpgroup * share : 0;
    const uint32_t end = layout.known || share == 0 ? first + share : 1;
    if (end > kMaxSharedBytes / kGranuleBytes) return {};
    return {layout, OffsetOfAddress(operand.address), first, end};
  }

  WARPSAN_HD uint32_t OffsetOf(uint32_t granule) const { return layout.OffsetOf(start, granule); }

  MmaLayout layout{};
  uint32_t start = 0;
  uint32_t first = 0;
  uint32_t end = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_MMA_OPERANDS_H_
