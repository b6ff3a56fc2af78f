// What a wait for groups of copies waits for.
//
// cp.async.wait_group and cp.async.bulk.wait_group, with or without .read, are one instruction with
// one callback: DEPBAR.LE, on the scoreboard that the commits count on.

#ifndef WARPSAN_HOST_CUBIN_INFER_GROUP_WAITS_H_
#define WARPSAN_HOST_CUBIN_INFER_GROUP_WAITS_H_

#include <vector>

#include "absl/types/span.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/flow/control_flow.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// Sets the `awaits_` roles: all that a wait may have.
void MarkGroupWaits(const CubinFunction& function, const ControlFlow& control,
                    absl::Span<Instruction> instructions);

// Code that is not from PTX, as cuBLAS's, has no instruction that waits for groups of bulk copies.
// Any instruction does so by waiting for the scoreboard of a commit. Returns the first such after
// each commit, in ascending order.
std::vector<int> FindScoreboardWaits(const ControlFlow& control);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_GROUP_WAITS_H_
