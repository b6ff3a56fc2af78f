// Whether a flag in memory may have ordered two operations that streams and events do not.
//
// Footprints do not say when within a launch a flag was set or seen. So it is enough that the first
// operation is, or leads to, one that sets a flag, and that the second is, or follows, one that
// waits.

#ifndef WARPSAN_HOST_ORDER_FLAG_LINKS_H_
#define WARPSAN_HOST_ORDER_FLAG_LINKS_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "host/order/clock.h"
#include "host/order/operation.h"

namespace warpsan {

// A set of operations, which grows fuzzy in its oldest part and so stays small.
class OperationSet {
 public:
  void Add(Stamp stamp) { Add(stamp.timeline, {stamp.moment, stamp.moment}); }
  void Add(HostMoment since, Stamp last) { Add(last.timeline, {since, last.moment}); }

  // Those of `other` in the timeline of `last`, from the moment `since` up to that one.
  void Add(const OperationSet& other, HostMoment since, Stamp last);

  // Whether one is `later` or precedes it, and is not `earlier` and does not precede that.
  bool HasBetween(const IssuedOperation& earlier, const IssuedOperation& later) const;

 private:
  using Range = std::pair<HostMoment, HostMoment>;

  void Add(uint32_t timeline, Range range);

  std::vector<std::deque<Range>> ranges_;  // For each timeline, disjoint and in ascending order.
};

class FlagLinks {
 public:
  enum class Verdict : uint8_t { kUnordered, kMaybeOrdered, kOrdered };

  // `waiter` reads something as a flag. It need not turn out to be linked to anything.
  void NoteWait(Stamp waiter, bool host_can_signal);
  // It read that flag, and nothing else orders it with the `signaller`, which wrote there. The
  // waits before it in its timeline, from the moment `since` on, may have read it too.
  void NoteLink(const IssuedOperation& signaller, const IssuedOperation& waiter, HostMoment since);
  // The same where one of the two is an access of the host. That is seen in order with the host's
  // others, so the link is taken to order all around it.
  void NoteLinkWithHost(const IssuedOperation& signaller, const IssuedOperation& waiter,
                        HostMoment since);

  // Which flags it set is not known.
  void NoteLostSignaller(const IssuedOperation& signaller);
  // Its code may set a flag.
  void NoteSignaller(const IssuedOperation& signaller);
  // It was not checked, so it may have set any flag, and waited for any.
  void NoteUnseen(const IssuedOperation& launch);
  // Which flags the waits so far read is no longer known.
  void NoteLostWaits() { lost_waits_ = waits_; }
  // The host may have been woken by this past.
  void NoteSignalToHost(const OrderClock& past) { told_host_.Learn(past); }
  // It may have polled for this past, in memory that is not watched.
  void NoteFlagForHost(const OrderClock& past) { flagged_for_host_.Learn(past); }
  void NoteHostClock(const std::shared_ptr<const OrderClock>& host);

  // Whether a link that is noted later could still order `earlier` before `later`.
  bool MayBeLinked(const IssuedOperation& earlier, const IssuedOperation& later) const {
    return waits_.HasBetween(earlier, later);
  }

  // `place` is that of the earlier access.
  Verdict Judge(const IssuedOperation& earlier, const AccessPlace& place,
                const IssuedOperation& later) const;

 private:
  bool HostKnewFirst(Stamp first, Stamp second) const;

  OperationSet waits_;
  OperationSet waits_on_host_;
  OperationSet lost_waits_;
  OperationSet unseen_;
  OperationSet linked_kernels_;
  OperationSet sure_waits_;     // The linked wait-values, and the waiters of links with the host.
  OrderClock signalled_;        // The signallers of all links, and their pasts.
  OrderClock lost_signals_;     // With their pasts, too.
  OrderClock all_signals_;      // Likewise.
  OrderClock fenced_for_host_;  // Kernels with a fence, whose flag the host has read.
  OrderClock told_host_;
  OrderClock flagged_for_host_;
  std::deque<std::shared_ptr<const OrderClock>> host_clocks_;  // The latest.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_FLAG_LINKS_H_
