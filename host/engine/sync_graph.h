// One launch's events from the SyncLog. A search meets few of its blocks and channels, so each list
// of events is made when it is first asked for.

#ifndef WARPSAN_HOST_ENGINE_SYNC_GRAPH_H_
#define WARPSAN_HOST_ENGINE_SYNC_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "shadow/order/channel.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/time.h"

namespace warpsan {

// Puts accesses and events in one order.
using Moment = uint64_t;

inline Moment MomentOfAccess(Time time) { return Moment{time} << 3; }
inline Moment MomentOf(const SyncEvent& event) {
  return MomentOfAccess(event.time) + 1 + static_cast<Moment>(event.kind);
}

// In order of their moments.
using Events = std::span<const SyncEvent* const>;

Events Before(Events events, Moment moment);

class SyncGraph {
 public:
  // It holds at most twice `capacity` events, and then forgets the older half.
  SyncGraph(size_t capacity, const ClusterShape& cluster)
      : capacity_(capacity), cluster_(cluster) {}

  const ClusterShape& cluster() const { return cluster_; }

  // Ends the life of all Events that were handed out.
  void Add(const SyncEvent& event);

  // Events from before `time` may be missing.
  void NoteLoss(Time time);
  bool IsCompleteFrom(Time time) const { return time >= complete_from_; }

  Events OfBlock(uint32_t block) const;

  // The block's events between the barriers around `time`. If there are none, those of the next
  // epoch that has some.
  Events OfEpoch(uint32_t block, Time time) const;

  // Whether a loop has waited on those bytes. In shared memory, that is in the block's cluster.
  bool IsAwaited(Channel channel, uint32_t block) const;

  // These know only channels in global memory.
  Events SignalsOnGranule(Channel channel) const;
  Events all_signals() const;
  bool IsSignalled(Channel channel) const;
  bool IsObserved(Channel channel) const;

 private:
  // Leads from a key to the events that may have it, the latest first.
  struct Chains {
    std::vector<uint32_t> heads;    // By a hash of the key: an event's index plus 1, or 0.
    std::vector<uint32_t> earlier;  // The same, by index.
  };

  struct List {
    // Puts in order what has been appended since it had so many.
    void SortFrom(size_t old_size);

    std::vector<const SyncEvent*> events;
    size_t covered = 0;  // How many of the graph's events it has been made from.
  };

  struct Granule {
    List signals;
    uint16_t signalled_bytes = 0;
    uint16_t observed_bytes = 0;
  };

  struct Index {
    Chains by_block, by_granule;
    absl::flat_hash_map<uint32_t, List> blocks;
    absl::flat_hash_map<uint64_t, Granule> granules;
    List all_signals;
    absl::flat_hash_map<std::pair<uint64_t, uint32_t>, uint16_t> awaited_bytes;  // By KeyOf.
    size_t awaited_covered = 0;
  };

  // Calls visit(event) for the events with that key that `list` does not cover yet.
  template <auto kKeyOf, typename Visitor>
  void Extend(List& list, Chains& chains, uint64_t key, Visitor visit) const;
  const Granule& GranuleOf(Channel channel) const;
  std::pair<uint64_t, uint32_t> KeyOf(Channel channel, uint32_t block) const;

  size_t capacity_;
  ClusterShape cluster_;
  Time complete_from_ = kNever;
  std::deque<SyncEvent> events_;
  mutable Index index_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_SYNC_GRAPH_H_
