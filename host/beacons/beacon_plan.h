// Decides which instructions of a function of sm_90 get a beacon.

#ifndef WARPSAN_HOST_BEACONS_BEACON_PLAN_H_
#define WARPSAN_HOST_BEACONS_BEACON_PLAN_H_

#include <cstdint>
#include <map>
#include <vector>

#include "absl/status/statusor.h"
#include "host/beacons/subjects.h"
#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {

// By the index of the instruction.
using BeaconPlan = std::map<int64_t, Subject>;

// `code` is the function's. An error if there is any doubt that they can all be moved.
absl::StatusOr<BeaconPlan> PlanBeacons(const Cubin& cubin, const CubinFunction& function,
                                       const std::vector<MachineInstruction>& code);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_BEACON_PLAN_H_
