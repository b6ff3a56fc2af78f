// Finds a function's fences, barrier arrivals and bulk commits, and between which records each may
// lie.

#ifndef WARPSAN_HOST_CUBIN_INFER_UNRECORDED_STEPS_H_
#define WARPSAN_HOST_CUBIN_INFER_UNRECORDED_STEPS_H_

#include <set>
#include <vector>

#include "absl/types/span.h"
#include "host/cubin/flow/data_flow.h"
#include "host/cubin/infer/mbarriers.h"
#include "host/cubin/infer/repeated_polls.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

// Sets the masks of each instruction's `steps`, and returns the step of each bit. The instructions
// have their traits and roles, and `checkpoints` has those that precede a delay.
//
// Of some fences the records around them do not tell whether they ran. With beacons, those have a
// record of their own, and are added to `checkpoints`. Otherwise their steps are doubtful.
std::vector<UnrecordedStep> FindUnrecordedSteps(DataFlow& flow, const Mbarriers& mbarriers,
                                                absl::Span<const RepeatedPoll> polls,
                                                absl::Span<Instruction> instructions,
                                                std::set<int>& checkpoints);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_UNRECORDED_STEPS_H_
