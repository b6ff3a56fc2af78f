// Finds a function's fences, barrier arrivals and bulk commits, and between which records each may
// lie.

#ifndef WARPSAN_HOST_CUBIN_SILENT_STEPS_H_
#define WARPSAN_HOST_CUBIN_SILENT_STEPS_H_

#include <vector>

#include "absl/types/span.h"
#include "host/cubin/data_flow.h"
#include "host/cubin/mbarriers.h"
#include "shadow/instruction.h"
#include "shadow/silent_step.h"

namespace warpsan {

// Sets the masks of each instruction's `steps`, and returns the step of each bit. The instructions
// have their traits and roles.
std::vector<SilentStep> FindSilentSteps(DataFlow& flow, const Mbarriers& mbarriers,
                                        absl::Span<Instruction> instructions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_SILENT_STEPS_H_
