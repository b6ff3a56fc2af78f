// Plants *beacons* in the code that a program is about to load.
//
// The Sanitizer API has no callback for a tensor-map copy, and those for wgmma and mbarriers leave
// out operands. A beacon is an added instruction that does have one, and tells them all. Only code
// for sm_90 gets beacons, and a cubin gets all that it needs or none.

#ifndef WARPSAN_HOST_BEACONS_PLANTING_H_
#define WARPSAN_HOST_BEACONS_PLANTING_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace warpsan {

// `image` is a cubin or a fat binary, and need not be trusted. Returns what to load in its place,
// or nothing if it needs no beacon. An error says why it cannot have them.
absl::StatusOr<std::optional<std::string>> PlantBeacons(std::string_view image);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_PLANTING_H_
