// What the steered patches are to do, and their notes. Only --schedules, --schedule and provoke
// load those patches.

#ifndef WARPSAN_DEVICE_STEERING_STEERING_TABLE_H_
#define WARPSAN_DEVICE_STEERING_STEERING_TABLE_H_

#include <cstdint>

#include "device/image_table.h"
#include "device/steering/meeting.h"
#include "device/steering/schedule.h"

namespace warpsan {

struct Steering {
  WARPSAN_HD bool exists() const { return schedule.exists() || hold.exists(); }

  Schedule schedule;
  Hold hold;
  // The driver loads a kernel at its first launch, and waits for all that runs before it does.
  bool loads_kernels_early = false;
};

// An instruction that steering has to do with.
struct alignas(8) SteeredPoint {
  // Bits 0 and 1 say that it makes the access of that side of the Hold.
  static constexpr uint32_t kSides = 3;
  static constexpr uint32_t kSignals = 4;

  friend bool operator==(const SteeredPoint&, const SteeredPoint&) = default;

  uint32_t pc;  // As CompactPc gives it.
  uint32_t roles;
};

// It follows the ImageTable in the ring's buffer.
struct SteeringTable {
  static constexpr uint32_t kPoints = 1 << 13;  // Signals that meet in a slot lose their delay.
  static constexpr uint32_t kLaunches = 256;
  static constexpr uint32_t kWarps = 1 << 14;

  // The time in which at least one warp has been kept waiting. It bounds what steering adds.
  struct Account {
    AtomicWord latest_tick;
    AtomicWord ticks;  // With the launch's tag in the upper half.
  };

  WARPSAN_HD static SteeringTable* Of(RingHeader* ring, uint32_t capacity) {
    return reinterpret_cast<SteeringTable*>(ImageTable::Of(ring, capacity) + 1);
  }

  WARPSAN_HD uint32_t RolesOf(uint32_t pc) const {
    const SteeredPoint point = points[pc % kPoints];
    return point.pc == pc ? point.roles : 0;
  }

  // The collector sets these two.
  Steering steering;
  SteeredPoint points[kPoints];

  Account delays[kLaunches];
  Account holds;
  AtomicWord started[kWarps];  // For each place on the GPU, the latest warp that has begun there.
  AtomicWord holders[2];       // The warp that has that side.
  AtomicWord unsampled;        // That of the second side, until it has noted what its access left.
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_STEERING_STEERING_TABLE_H_
