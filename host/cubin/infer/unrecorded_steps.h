// Finds a function's fences, barrier arrivals and bulk commits, and between which records each may
// lie.

#ifndef WARPSAN_HOST_CUBIN_INFER_UNRECORDED_STEPS_H_
#define WARPSAN_HOST_CUBIN_INFER_UNRECORDED_STEPS_H_

#include <vector>

#include "absl/types/span.h"
#include "host/cubin/flow/data_flow.h"
#include "host/cubin/infer/mbarriers.h"
#include "host/cubin/infer/repeated_polls.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

// Sets the masks of each instruction's `steps`, and returns the step of each bit. The instructions
// have their traits and roles.
std::vector<UnrecordedStep> FindUnrecordedSteps(DataFlow& flow, const Mbarriers& mbarriers,
                                                absl::Span<const RepeatedPoll> polls,
                                                absl::Span<Instruction> instructions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_UNRECORDED_STEPS_H_
