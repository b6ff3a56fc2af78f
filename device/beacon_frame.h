// What a detour of host/beacons/ tells the patch of its beacon.
//
// A beacon is a prefetch, for which the Sanitizer API has a callback. The high word of its address
// is kBeaconMark, and the low word is where this frame lies on the thread's stack.

#ifndef WARPSAN_DEVICE_BEACON_FRAME_H_
#define WARPSAN_DEVICE_BEACON_FRAME_H_

#include <cstdint>

#include "shadow/trace/record.h"

namespace warpsan {

// No address of the GPU starts so.
inline constexpr uint32_t kBeaconMark = 0xBEAC0000;

// What the instruction's encoding says.
struct BeaconSubject {
  // In `details`, for an operation on an mbarrier.
  static constexpr uint8_t kDrops = 1;
  static constexpr uint8_t kMayBeRemote = 2;
  // For a tensor-map copy.
  static constexpr uint8_t kIm2col = 1;
  static constexpr uint8_t kMulticast = 2;
  // A wgmma has its MmaForm there.

  Operation operation;  // kLoad, which is 0, if the instruction's guard did not hold.
  uint8_t details;
  // The MbarrierAction; the rank of the tensor; or how many rows a wgmma's B has, or 0 for none.
  uint16_t number;
};
static_assert(sizeof(BeaconSubject) == 4);

// Places among a frame's operands.
enum MbarrierOperand : uint8_t {
  kLaneAddress,
  kValue,
  kUniformAddress,
  kAddressOffset,
  kUpperValue
};
enum MmaOperandPlace : uint8_t { kDescriptorOfA = 0, kDescriptorOfB = 2 };
enum TensorOperand : uint8_t {
  kMapAddress = 0,
  kSharedAddress = 2,
  kMbarrierAddress,
  kFirstCoordinate,
  kOffsetsAndRanks = kFirstCoordinate + kMaxTensorRank,  // Two halves, in this order.
};

struct BeaconFrame {
  BeaconSubject subject;
  uint32_t distance;  // In instructions, from the beacon back to where its subject stood.
  uint32_t operands[kOffsetsAndRanks + 1];
  uint32_t saved_registers[2];
  uint32_t saved_predicates;
  uint32_t padding;
};
static_assert(sizeof(BeaconFrame) % 16 == 0);

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_BEACON_FRAME_H_
