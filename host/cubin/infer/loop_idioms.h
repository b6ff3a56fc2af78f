// Loops in which a load means more than its opcode says.

#ifndef WARPSAN_HOST_CUBIN_INFER_LOOP_IDIOMS_H_
#define WARPSAN_HOST_CUBIN_INFER_LOOP_IDIOMS_H_

#include "absl/types/span.h"
#include "host/cubin/flow/callees.h"
#include "host/cubin/flow/data_flow.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// Sets `in_cas_loop`, and gives each load that seeds a compare-and-swap the latter's strength.
void MarkCompareAndSwapLoops(DataFlow& flow, Callees& callees,
                             absl::Span<Instruction> instructions);

// Sets `polled`.
void MarkPolls(DataFlow& flow, Callees& callees, absl::Span<Instruction> instructions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_LOOP_IDIOMS_H_
