// What a fence or a barrier means where its own encoding does not tell.

#ifndef WARPSAN_HOST_CUBIN_INFER_SYNC_INSTRUCTIONS_H_
#define WARPSAN_HOST_CUBIN_INFER_SYNC_INSTRUCTIONS_H_

#include <cstdint>
#include <optional>

#include "absl/types/span.h"
#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/flow/data_flow.h"

namespace warpsan {

// For a MEMBAR. With -G every EXIT follows a MEMBAR.SC.VC, which is there for the debugger.
bool IsDebuggersFence(absl::Span<const MachineInstruction> code, int index);

// For a FENCE. The compiler puts one in front of mbarrier.init, which the source does not ask for.
bool IsFenceOfMbarrierInit(absl::Span<const MachineInstruction> code, int index);

// For a BAR: 0 means the whole block, and nothing that the count is not a constant. A barrier that
// may be reached divergently takes even a constant count from a register.
std::optional<uint32_t> ThreadCountOf(DataFlow& flow, int index);

// For a BAR: a bit for each barrier that it may name.
uint16_t BarriersOf(DataFlow& flow, int index);

// Whether the instruction waits at barrier 0 with no count of threads.
bool IsSyncthreads(DataFlow& flow, int index);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_SYNC_INSTRUCTIONS_H_
