// A vector clock over timelines. A timeline is a chain of operations, each ordered after the one
// before. It belongs to no stream, so streams that come and go do not make clocks grow.

#ifndef WARPSAN_HOST_ORDER_CLOCK_H_
#define WARPSAN_HOST_ORDER_CLOCK_H_

#include <algorithm>
#include <cstdint>

#include "absl/container/inlined_vector.h"

namespace warpsan {

// Numbers the events of a process from 1, in the order in which the host made them.
using HostMoment = uint64_t;

struct Stamp {
  uint32_t timeline = 0;
  HostMoment moment = 0;
};

class OrderClock {
 public:
  friend bool operator==(const OrderClock&, const OrderClock&) = default;

  uint32_t size() const { return moments_.size(); }
  HostMoment operator[](uint32_t timeline) const {
    return timeline < size() ? moments_[timeline] : 0;
  }

  bool Knows(Stamp stamp) const { return stamp.moment <= (*this)[stamp.timeline]; }
  bool Knows(const OrderClock& other) const {
    for (uint32_t timeline = 0; timeline < other.size(); ++timeline) {
      if (!Knows({timeline, other[timeline]})) return false;
    }
    return true;
  }

  void Learn(Stamp stamp) {
    if (stamp.timeline >= size()) moments_.resize(stamp.timeline + 1);
    moments_[stamp.timeline] = std::max(moments_[stamp.timeline], stamp.moment);
  }
  void Learn(const OrderClock& other) {
    if (other.size() > size()) moments_.resize(other.size());
    std::ranges::transform(other.moments_, moments_, moments_.begin(), std::ranges::max);
  }

 private:
  absl::InlinedVector<HostMoment, 4> moments_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_CLOCK_H_
