// Gives a function of sm_90 its beacons.
//
// Each instruction that needs one is replaced by a branch to a *detour* after the function's end,
// so no other instruction moves. The detour puts the operands in a frame on the stack, and runs the
// beacon and the instruction. It has no conditional branch, so the warp's lanes stay together.

#ifndef WARPSAN_HOST_BEACONS_DETOURS_H_
#define WARPSAN_HOST_BEACONS_DETOURS_H_

#include <string>

#include "absl/status/statusor.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {

// The function's new code, or nothing if it needs no beacon. An error if there is any doubt.
absl::StatusOr<std::string> AddDetours(const Cubin& cubin, const CubinFunction& function);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_DETOURS_H_
