// What a wait for groups of copies waits for.
//
// cp.async.wait_group and cp.async.bulk.wait_group, with or without .read, are one instruction with
// one callback: DEPBAR.LE, on the scoreboard that the commits count on.

#ifndef WARPSAN_HOST_CUBIN_INFER_GROUP_WAITS_H_
#define WARPSAN_HOST_CUBIN_INFER_GROUP_WAITS_H_

#include "absl/types/span.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/flow/control_flow.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// Sets the `awaits_` roles: all that a wait may have.
void MarkGroupWaits(const CubinFunction& function, const ControlFlow& control,
                    absl::Span<Instruction> instructions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_GROUP_WAITS_H_
