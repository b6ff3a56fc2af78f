// Decides which launches a Schedule delays, and which are the sides of a Hold.

#ifndef WARPSAN_HOST_INJECT_LAUNCHES_LAUNCH_STEERING_H_
#define WARPSAN_HOST_INJECT_LAUNCHES_LAUNCH_STEERING_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "device/steering/steering_table.h"
#include "host/events/steps.h"

namespace warpsan {

// For any thread.
class LaunchSteering {
 public:
  struct Launch {
    uint64_t kernel;
    uint64_t sides;  // A bit for each side of the Hold that is in this kernel.
    uint64_t number;
    uint32_t tag;
    SyncObject queue;
  };

  explicit LaunchSteering(const Steering& steering) : steering_(steering) {}

  // Returns the bits to add to its callback data.
  uint64_t Launching(const Launch& launch, RingSignals* signals);

  uint32_t RankOfStream(SyncObject stream);

 private:
  const Steering steering_;
  std::array<std::atomic<bool>, 2> has_side_{};
  std::mutex mutex_;
  std::unordered_map<uint64_t, uint64_t> launches_;  // Of each kernel so far.
  std::unordered_map<uint64_t, uint32_t> streams_;   // Numbered by their first use.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LAUNCHES_LAUNCH_STEERING_H_
