// Tells which launches will not fit in the ring. Those are best drained before it is full: the
// kernel then records in its time slices during the analysis, and does not spend them waiting.

#ifndef WARPSAN_HOST_ENGINE_LONG_LAUNCHES_H_
#define WARPSAN_HOST_ENGINE_LONG_LAUNCHES_H_

#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/ring.h"

namespace warpsan {

class LongLaunches {
 public:
  // Whether it is split between batches already, or its kernel's last launch of no more blocks was
  // too long. Signal workers take long over each block and need many in a batch, so a launch with
  // signals is among them only if its blocks are independent and short.
  bool Includes(const LaunchState& launch) const;

  // To be called after each pass, with where the tail of the ring was before it and is now.
  void Learn(std::span<const LaunchState> launches, RingPosition from, RingPosition to,
             uint32_t capacity);

 private:
  struct Split {
    uint64_t room;  // In the ring, that its batches took.
    bool suits_early_drain;
  };

  static bool SuitsEarlyDrain(const LaunchState& launch, const Split& split, uint32_t capacity);

  absl::flat_hash_map<uint64_t, Split> splits_;  // By serial.
  absl::flat_hash_map<CodeIndex, uint32_t> blocks_by_kernel_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_LONG_LAUNCHES_H_
