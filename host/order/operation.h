// One launch, copy, memset or the like, with its place in the program's order and what it touched.

#ifndef WARPSAN_HOST_ORDER_OPERATION_H_
#define WARPSAN_HOST_ORDER_OPERATION_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/engine/site_footprint.h"
#include "host/order/clock.h"
#include "host/report/report.h"

namespace warpsan {

// A site of a kernel, or one end of a host call.
struct AccessPlace {
  friend bool operator==(const AccessPlace&, const AccessPlace&) = default;

  AccessType type{};
  bool precedes_dependency_wait = false;
  bool is_released_to_dependents = false;  // A fence and then the kernel's trigger follow it.
  bool observes = false;                   // A strong read whose value is kept.
  CallPath path;                           // Empty for a host call.
  Caveats caveats;
  bool is_vague = false;  // It stands for accesses that touch only some of its bytes.
  bool has_system_scope = false;
  bool follows_last_fence = false;  // So no flag of its kernel publishes it.
};

struct Touched {
  const AccessPlace* place;  // Outlives the check.
  std::vector<TouchedPage> pages;
};
using Footprint = std::vector<Touched>;

// What a kernel's code holds.
struct KernelTraits {
  bool triggers_dependents = false;
  bool triggers_before_wait = false;
  bool signals = false;
  bool has_device_fence = false;
  bool uses_device_heap = false;
  bool unseen = false;  // It runs unchecked, so the rest is not known.
};

struct Position {
  Stamp stamp;
  OrderClock past;  // What is complete before it; for a dependent launch, before its wait ends.
  std::optional<OrderClock> early_past;  // What is complete before a dependent launch starts.
  ReportedQueue queue;
  // What today's driver had made the host wait for by then, promised or not. May be null.
  std::shared_ptr<const OrderClock> implicit_past;
  // If threads are told apart: what any of them had waited for. Otherwise null.
  std::shared_ptr<const OrderClock> past_of_any_thread = nullptr;
};

struct IssuedOperation : Position {
  const OrderClock& past_at_start() const { return early_past.has_value() ? *early_past : past; }
  bool FollowsImplicitly(Stamp other) const {
    return implicit_past != nullptr && implicit_past->Knows(other);
  }
  bool FollowsByTiming(Stamp other) const {
    return past_of_any_thread != nullptr && past_of_any_thread->Knows(other);
  }
  bool is_host_access() const { return kind == OperationKind::kHostAccess; }
  const OrderClock& PastAt(const AccessPlace& place) const {
    return place.precedes_dependency_wait ? past_at_start() : past;
  }

  OperationKind kind = OperationKind::kKernel;
  uint64_t stack = 0;

  // Of a launch.
  std::string kernel;
  ReportedLaunch launch;
  KernelTraits traits;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_OPERATION_H_
