// A poll counts as having seen every signal up to its lane's next record. Where the lane may sleep
// or compute for long before that, it needs a record first.

#ifndef WARPSAN_HOST_CUBIN_INFER_POLL_DELAYS_H_
#define WARPSAN_HOST_CUBIN_INFER_POLL_DELAYS_H_

#include <set>
#include <vector>

#include "absl/types/span.h"
#include "host/cubin/flow/control_flow.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// Adds an instruction that can be moved for each such place, and keeps the indices ascending. The
// instructions have their traits and roles. The loader writes into those that are `relocated`.
void AddDelaysAfterPolls(const ControlFlow& control, absl::Span<const Instruction> instructions,
                         const std::set<int>& relocated, std::vector<int>& checkpoints);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_POLL_DELAYS_H_
