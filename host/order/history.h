// What the operations touched that a later one may still be unordered with.
//
// An access replaces those of the same place that are ordered before it: whatever is unordered with
// them, and comes later, is unordered with it too. So a loop costs no more than one turn of it.

#ifndef WARPSAN_HOST_ORDER_HISTORY_H_
#define WARPSAN_HOST_ORDER_HISTORY_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "host/order/clock.h"
#include "host/order/operation.h"

namespace warpsan {

class History {
 public:
  struct Entry {
    bool is_merged() const { return last != operation; }

    std::shared_ptr<const IssuedOperation> operation;
    // It may also stand for later operations of that timeline, up to this one.
    std::shared_ptr<const IssuedOperation> last;
    HostMoment since;  // It has replaced accesses of its place and timeline, from this one on.
    const AccessPlace* place;
    TouchedPage touched;
    uint32_t share;  // Of the bytes that its operation takes.
  };

  std::span<const Entry> EntriesOf(uint64_t page) const;

  // Every operation that is ordered before this one has been added. It `overtakes` if one that was
  // issued before it has not.
  void Add(const std::shared_ptr<const IssuedOperation>& operation, Footprint footprint,
           bool overtakes);

  // No operation that is still to come is unordered with what `settled` knows.
  void Retire(const OrderClock& settled);

  // These two take effect at once.
  void Forget(const OrderClock& past) {
    sweep_at_ = 0;
    Retire(past);
  }
  void Forget() { Forget(OrderClock(added_)); }

  size_t bytes() const { return bytes_; }

 private:
  void Add(Entry entry, bool overtakes);
  static void MergeOldest(std::vector<Entry>& entries, const Entry& kin);

  absl::flat_hash_map<uint64_t, std::vector<Entry>> pages_;  // Each has its oldest entry first.
  OrderClock added_;
  OrderClock settled_;
  size_t bytes_ = 0;
  size_t sweep_at_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_HISTORY_H_
