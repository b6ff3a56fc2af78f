// How the operands of each wgmma lie in shared memory.

#ifndef WARPSAN_HOST_CUBIN_INFER_MMA_LAYOUTS_H_
#define WARPSAN_HOST_CUBIN_INFER_MMA_LAYOUTS_H_

#include <optional>
#include <vector>

#include "host/cubin/flow/definitions.h"
#include "shadow/trace/async_operand.h"

namespace warpsan {

struct MmaOperands {
  int index;                   // Of the instruction.
  std::optional<MmaLayout> a;  // Nothing if it is in registers.
  MmaLayout b;
};

// Leaves out the instructions that only commit a group. A layout is not known if the instruction
// is sparse, or its descriptor has a base offset, or a stride or swizzle that is no constant.
std::vector<MmaOperands> FindMmaOperands(Definitions& definitions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_MMA_LAYOUTS_H_
