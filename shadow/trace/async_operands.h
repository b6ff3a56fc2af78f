// The operands of asynchronous operations and of mbarriers, as records hold them. Shared addresses
// are as cluster_shape.h describes.

#ifndef WARPSAN_SHADOW_TRACE_ASYNC_OPERANDS_H_
#define WARPSAN_SHADOW_TRACE_ASYNC_OPERANDS_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

inline constexpr uint32_t kMbarrierLog = 3;
inline constexpr uint32_t kMbarrierBytes = 1U << kMbarrierLog;

enum class MbarrierAction : uint8_t {
  kUntold,  // By the Sanitizer API's own callback; or it is an invalidation.
  kInit,    // The amount is the arrivals that each phase takes.
  kArrive,  // It is the arrivals that the lane makes.
  // For these three it is bytes.
  kArriveAndExpect,
  kExpect,
  kComplete,
  kWait,     // It is the parity of the phase.
  kInitOdd,  // As kInit, but its first phase has parity 1. Only code that is not from PTX does
             // that.
};

// What one lane does to an mbarrier. A record has it in the place of the lane's address.
//
//   0..31 address   32..52 amount   53..55 action   56 drops
struct MbarrierUse {
  static constexpr uint32_t kMaxAmount = (1U << 21) - 1;

  WARPSAN_HD static MbarrierUse Unpack(uint64_t bits) {
    return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32) & kMaxAmount,
            static_cast<MbarrierAction>(bits >> 53 & 7), (bits >> 56 & 1) != 0};
  }
  WARPSAN_HD uint64_t Pack() const {
    const uint32_t rest =
        (amount & kMaxAmount) | static_cast<uint32_t>(action) << 21 | (drops ? 1U << 24 : 0);
    return uint64_t{rest} << 32 | address;
  }

  uint32_t address = 0;
  uint32_t amount = 0;
  MbarrierAction action = MbarrierAction::kUntold;
  bool drops = false;  // Later phases take so many arrivals fewer.
};

// Flags of a wgmma.
enum MmaForm : uint8_t {
  kMmaCommits = 1,  // It is the last of its group.
  // Each operand's address is its whole descriptor. Otherwise only its start is known.
  kMmaDescribed = 2,
  kMmaTransposesA = 4,
  kMmaTransposesB = 8,
  kMmaSparse = 16,
  kMmaAInRegisters = 32,
  kAllMmaForms = 63,
};

// What one bulk copy moves, or one wgmma reads.
struct alignas(16) Transfer {
  struct End {
    friend bool operator==(const End&, const End&) = default;

    uint64_t address = 0;
    uint32_t bytes = 0;
    bool shared = false;
  };

  friend bool operator==(const Transfer&, const Transfer&) = default;

  WARPSAN_HD bool commits() const { return (form & kMmaCommits) != 0; }

  End ends[2];             // The source and the destination, or the operands A and B.
  uint32_t mbarrier = 0;   // Of a copy to shared memory: its offset in the destination.
  uint16_t multicast = 0;  // If not 0, the ranks that get the copy and the signal.
  uint8_t form = 0;        // Of a wgmma.
};

inline constexpr int kMaxTensorRank = 5;
inline constexpr uint32_t kTensorMapBytes = 128;

// The first half of a tensor map, which has all its fields. tensor_map.h reads them.
struct alignas(16) TensorMapWords {
  friend bool operator==(const TensorMapWords&, const TensorMapWords&) = default;

  uint32_t words[16] = {};
};

// What a tensor-map copy names besides the contents of its map.
struct alignas(16) TensorOperands {
  friend bool operator==(const TensorOperands&, const TensorOperands&) = default;

  uint64_t map_address = 0;
  uint32_t shared_address = 0;
  uint32_t mbarrier = 0;  // Of a load: its offset in the destination.
  int32_t coordinates[kMaxTensorRank] = {};
  uint16_t offsets = 0;    // Of an im2col load, packed as the instruction takes them.
  uint16_t multicast = 0;  // As in a Transfer.
  uint8_t rank = 0;        // 0 if the copy does nothing.
  bool im2col = false;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_ASYNC_OPERANDS_H_
