// The past that goes with a range of addresses: from a stream-ordered free to the allocation that
// gets the memory next, or from a write-value to the waits for it.

#ifndef WARPSAN_HOST_ORDER_HANDOVERS_H_
#define WARPSAN_HOST_ORDER_HANDOVERS_H_

#include <cstddef>
#include <cstdint>
#include <map>

#include "host/order/clock.h"

namespace warpsan {

class Handovers {
 public:
  // Replaces what those bytes had. What the `host` knows need not be kept.
  void Leave(uint64_t address, uint64_t size, const OrderClock& past, const OrderClock& host);

  OrderClock PastOf(uint64_t address, uint64_t size) const;

 private:
  struct Range {
    uint64_t begin;
    OrderClock past;
  };

  std::map<uint64_t, Range> ranges_;  // By their ends. They are disjoint.
  size_t prune_at_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_HANDOVERS_H_
