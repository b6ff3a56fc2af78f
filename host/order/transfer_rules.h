// What a copy, a memset or a value operation touches, and whether it holds up the host.

#ifndef WARPSAN_HOST_ORDER_TRANSFER_RULES_H_
#define WARPSAN_HOST_ORDER_TRANSFER_RULES_H_

#include <optional>

#include "host/events/steps.h"
#include "host/order/allocation_map.h"
#include "host/order/region_pages.h"

namespace warpsan {

// Pageable memory is left out: the driver is done with it when the call returns.
struct TransferEffects {
  std::optional<Box> read;
  std::optional<Box> written;
  bool awaits_earlier_work = false;      // The host waits for what precedes it in its stream.
  std::optional<Ordered::Kind> awaited;  // Whether the host waits for the transfer itself.
};

TransferEffects EffectsOf(const Transferred& transfer, const AllocationMap& allocations,
                          HostMoment now);

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_TRANSFER_RULES_H_
