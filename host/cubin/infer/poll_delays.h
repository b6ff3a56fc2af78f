// A poll, like any strong read, counts as having seen every signal up to its lane's next record.
// Where the lane may sleep or compute for long before that, the read has to be ended first.

#ifndef WARPSAN_HOST_CUBIN_INFER_POLL_DELAYS_H_
#define WARPSAN_HOST_CUBIN_INFER_POLL_DELAYS_H_

#include <set>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "host/cubin/flow/control_flow.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// Gives the role `ends_reads` to the calls and returns that follow such a read. Returns the
// instructions that need a record of their own, of those that `may_take_beacon`. The instructions
// have their other roles. `is_kernel` says that nothing calls the first function of the code.
std::set<int> EndReadsBeforeDelays(const ControlFlow& control, bool is_kernel,
                                   absl::FunctionRef<bool(int)> may_take_beacon,
                                   absl::Span<Instruction> instructions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_POLL_DELAYS_H_
