// What one warp adds to a counter over many segments. Additions to one address take turns, so a
// step that made one for each segment would do little else.

#ifndef WARPSAN_SHADOW_SIMT_BATCHED_COUNTER_H_
#define WARPSAN_SHADOW_SIMT_BATCHED_COUNTER_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/portable.h"

namespace warpsan {

// The counters are up to date once it is gone. All methods are collective.
class BatchedCounter {
 public:
  BatchedCounter() = default;
  BatchedCounter(const BatchedCounter&) = delete;
  BatchedCounter& operator=(const BatchedCounter&) = delete;
  WARPSAN_HD ~BatchedCounter() { Flush(); }

  WARPSAN_HD void Add(uint32_t* counter, uint32_t amount) {
    if (counter != counter_) Flush();
    counter_ = counter;
    pending_ += amount;
  }

 private:
  WARPSAN_HD void Flush() {
    if (pending_ != 0) Once([&] { AtomicAdd(counter_, pending_); });
    pending_ = 0;
  }

  uint32_t* counter_ = nullptr;
  uint32_t pending_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_BATCHED_COUNTER_H_
