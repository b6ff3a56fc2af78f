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

// What a beacon of Operation::kNote stands for. The patch works out which record that takes.
enum class Topic : uint8_t {
  kPlace,         // Only that the instruction runs.
  kSignal,        // A strong write. Its `number` is a SignalForm.
  kConstant,      // A read of constant memory. Its `number` is the size.
  kImage,         // A texture fetch, or a surface's load or store. Its `number` is an ImageForm.
  kUnknownImage,  // One of another form.
  kMatrixStore,   // stmatrix. Its `number` is a MatrixForm.
};

struct SignalForm {
  // In the order of the machine code's field, which has the exchange last.
  enum Update : uint8_t { kMin = 1, kMax, kAnd = 5, kOr, kExchange = 8 };

  uint16_t bytes : 4;
  uint16_t update : 4;
  uint16_t is_signed : 1;
  uint16_t unused : 7;
};

struct ImageForm {
  uint16_t is_surface : 1;
  uint16_t stores : 1;
  uint16_t bytes : 5;         // Of a surface's access.
  uint16_t clamps : 1;        // It takes the nearest element for one outside.
  uint16_t has_integers : 1;  // A texture's coordinates are no floats.
  uint16_t is_layered : 1;    // Its third coordinate is the number of a layer.
  uint16_t unused : 6;
};

struct MatrixForm {
  uint16_t matrices : 3;
  uint16_t transposes : 1;
  uint16_t unused : 12;
};

// What the instruction's encoding says.
struct BeaconSubject {
  // In `details`, for an operation on an mbarrier.
  static constexpr uint8_t kDrops = 1;
  static constexpr uint8_t kMayBeRemote = 2;
  // For a tensor-map copy.
  static constexpr uint8_t kIm2col = 1;
  static constexpr uint8_t kMulticast = 2;
  // A wgmma has its MmaForm there, and a note its Topic.

  Operation operation;  // kLoad, which is 0, if the instruction's guard did not hold.
  uint8_t details;
  // The MbarrierAction; the rank of the tensor; or how many rows a wgmma's B has, or 0 for none.
  // For a note, its Topic says what this is.
  uint16_t number;
};
static_assert(sizeof(BeaconSubject) == 4);

// Places among a frame's operands.
enum AccessOperand : uint8_t {
  kLaneAddress,
  kUniformAddress,
  kAddressOffset,
  kUpperAddress,
  kValue,  // And up to three more words.
  kUpperValue
};
enum ImageOperand : uint8_t { kImageHandle, kImageX, kImageY, kImageZ };  // Then comes kValue.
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
