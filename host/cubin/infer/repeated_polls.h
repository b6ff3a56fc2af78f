// The polls whose later turns the patches leave out.

#ifndef WARPSAN_HOST_CUBIN_INFER_REPEATED_POLLS_H_
#define WARPSAN_HOST_CUBIN_INFER_REPEATED_POLLS_H_

#include <vector>

#include "absl/types/span.h"
#include "host/cubin/flow/control_flow.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// A strong read that a loop may repeat with no other record between.
struct RepeatedPoll {
  int index;
  // The compiler unrolls a loop that does nothing but poll. Its polls then count as one, and this
  // names the first. Any of them may be the last that a lane records, whichever ends the loop.
  int first_copy;
  bool has_copies;
};

// Ascending. `instructions` have their roles.
std::vector<RepeatedPoll> FindRepeatedPolls(const ControlFlow& control,
                                            absl::Span<const Instruction> instructions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_REPEATED_POLLS_H_
