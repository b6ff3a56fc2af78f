// Gives a function of sm_90 its beacons.
//
// Each instruction that needs one is replaced by a branch to a *detour* after the function's end,
// so no other instruction moves. The detour puts the operands in a frame on the stack, and runs the
// beacon and the instruction. It has no conditional branch, so the warp's lanes stay together.

#ifndef WARPSAN_HOST_BEACONS_DETOURS_H_
#define WARPSAN_HOST_BEACONS_DETOURS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "host/cubin/elf/cubin.h"
#include "host/events/events.h"

namespace warpsan {

struct Detours {
  std::string code;  // The function's new code, or nothing if it needs no beacon.
  std::vector<MovedAccess> moved_accesses;
};

// An error if there is any doubt.
absl::StatusOr<Detours> AddDetours(const Cubin& cubin, const CubinFunction& function);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_DETOURS_H_
