// Tells which accesses can send a signal or see one.

#ifndef WARPSAN_HOST_CUBIN_INFER_SIGNAL_ROLES_H_
#define WARPSAN_HOST_CUBIN_INFER_SIGNAL_ROLES_H_

#include "absl/types/span.h"
#include "host/cubin/flow/data_flow.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// Sets `roles` from the traits.
void AssignRoles(DataFlow& flow, absl::Span<Instruction> instructions);

// For code without PTX, where a flag in shared memory looks plain. If the function polls shared
// memory, or stores to it straight after a block fence, those accesses are taken to be volatile,
// and all its shared loads and stores get a role. The instructions have their steps.
void GuessSharedFlags(absl::Span<const MachineInstruction> code,
                      absl::Span<const UnrecordedStep> steps, absl::Span<Instruction> instructions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_SIGNAL_ROLES_H_
