// What the check of an access may use of a pass.

#ifndef WARPSAN_SHADOW_CHECK_CHECK_VIEW_H_
#define WARPSAN_SHADOW_CHECK_CHECK_VIEW_H_

#include "shadow/order/events/order_view.h"
#include "shadow/rule/hazard.h"
#include "shadow/witness/written_regions.h"

namespace warpsan {

struct CheckView : OrderView {
  const HazardTable& hazards;
  const WrittenRegions& written;
};

// A step that is not done can be repeated once there is room, or the SignalGate has advanced.
enum class Outcome : uint8_t { kDone, kPoolEmpty, kHazardsFull, kWaiting };

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_CHECK_VIEW_H_
