// The operations that have been issued and not yet compared. One is given out once its footprint is
// known, and after all those that are ordered before it.

#ifndef WARPSAN_HOST_ORDER_BACKLOG_H_
#define WARPSAN_HOST_ORDER_BACKLOG_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "host/order/clock.h"
#include "host/order/operation.h"
#include "host/order/region_pages.h"

namespace warpsan {

class Backlog {
 public:
  struct Item {
    std::shared_ptr<const IssuedOperation> operation;
    std::shared_ptr<const OrderClock> host;  // As it was at the issue.
    bool finished = false;
    bool lost = false;  // What it touched is not known.
    Footprint footprint;
    std::vector<std::pair<const AccessPlace*, Box>> boxes;  // Cheaper to keep than their footprint.
  };

  // `issued` knows all operations so far, and no other.
  void Add(Item item, const OrderClock& issued);
  void Finish(HostMoment moment, std::optional<Footprint> footprint);

  // False if the operation is ordered with all others, and the `host` will order all later ones.
  bool NeedsFootprint(HostMoment moment, const OrderClock& host) const;

  // Visits the items that are ready and need their footprint, and all that are lost. A launch that
  // never finishes is lost once it holds up too many others.
  void TakeReady(const OrderClock& host, const std::function<void(Item)>& visit);

  const Item* oldest() const { return items_.empty() ? nullptr : &items_.begin()->second; }
  std::optional<HostMoment> OldestSignaller() const;
  std::vector<HostMoment> Unfinished() const;

 private:
  // Some operation is unordered with those of a timeline after `from`, up to `to`.
  struct UnorderedSpan {
    HostMoment from = 0;
    HostMoment to = 0;
  };

  struct Timeline {
    UnorderedSpan unordered;
    HostMoment last = 0;
  };
  struct Waiting : Item {
    HostMoment next = 0;  // In its timeline.
  };

  void Mark(Stamp after, HostMoment until);
  void TakeFinishedHeads(const OrderClock& host, const std::function<void(Item)>& visit);

  std::map<HostMoment, Waiting> items_;
  std::vector<Timeline> timelines_;
  std::set<HostMoment> heads_;  // The oldest item of each timeline: no other can be ready.
  std::set<HostMoment> signallers_;
  size_t finished_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_BACKLOG_H_
