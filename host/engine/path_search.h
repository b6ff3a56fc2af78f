// Searches the paths of signals that end at one access.
//
// It sweeps backwards in time, over the events of only those blocks and channels that it has
// reached, and no further than a question needs. A later question goes on from there.

#ifndef WARPSAN_HOST_ENGINE_PATH_SEARCH_H_
#define WARPSAN_HOST_ENGINE_PATH_SEARCH_H_

#include <cstdint>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "host/engine/signal_path.h"
#include "host/engine/sync_graph.h"
#include "shadow/order/channel.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/rule/flaws.h"
#include "shadow/rule/hazard.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/time.h"

namespace warpsan {

class PathSearch {
 public:
  struct Options {
    Flaws tolerated = 0;
    // If set, paths may pass through this block alone, besides that of their end.
    std::optional<uint32_t> only_block;
    // A volatile read of data has seen the writes before it, which excuses no update of that data.
    bool sights_data = true;
    // Paths pass only through reads that are sure to be meant as a link.
    bool needs_intent = false;
  };

  struct Answer {
    std::optional<SignalPath> path;  // The best that was found.
    bool certain = true;             // Otherwise there may be a better one.
    LaneMask lanes = 0;  // Those of the start's warp that are known to have a flawless one.
  };

  // `graph` must not change while the search lives.
  PathSearch(const SyncGraph& graph, const HazardSide& end, const View& view, Options options);

  // `byte` is one that `start` accessed. Takes from `steps_left` in proportion to its work.
  Answer From(const HazardSide& start, Channel byte, uint64_t& steps_left);

 private:
  enum class Release : uint8_t { kNone, kBlock, kDevice };

  // The rest of a path, from some point to its end.
  struct Tail {
    bool IsAsGoodAs(const Tail& other) const;

    SignalPath path;
    Hop next_hop;
    Release needs = Release::kNone;  // Before this point.
    bool acquires = false;           // Before the next hop between blocks.
    bool has_hop = false;
  };

  // A tail that starts at everything that some threads of a block did before a moment.
  struct Reach {
    LaneMask LanesOf(int of_warp) const {
      return of_warp == warp ? lanes : other_warps ? kAllLanes : 0;
    }
    bool IsAsGoodAs(const Reach& other) const;

    Moment until;
    int warp;
    LaneMask lanes;
    bool other_warps;
    Tail tail;
  };

  // A tail that starts at an observation.
  struct Listener {
    bool IsAsGoodAs(const Listener& other) const;

    Moment until;
    uint16_t bytes;
    Tail tail;
  };
  using Listeners = absl::InlinedVector<Listener, 1>;

  // A granule, and the block whose signals count; or the first of a cluster whose signals do.
  using ChannelKey = std::pair<uint64_t, uint32_t>;
  static constexpr uint32_t kAnyBlock = ~uint32_t{0};

  // What is left of a list of events.
  struct Cursor {
    enum class Over : uint8_t { kBlock, kGranule, kAllSignals };
    bool operator<(const Cursor& other) const { return next < other.next; }

    Moment next;
    Events events;
    Over over;
  };

  void Sweep(Events events, Cursor::Over over);
  const SyncEvent& Step();
  bool IsTolerated(const SignalPath& path) const;

  uint32_t HomeOf(Channel channel, uint32_t block) const;
  void SweepCluster(uint32_t block, Moment until);
  void AddReach(uint32_t block, const Reach& reach);
  void ReachBefore(uint32_t block, int warp, LaneMask lanes, Moment moment, const View& view,
                   Tail tail);
  void ReachBefore(const SyncEvent& event, LaneMask lanes, const Tail& tail);

  void VisitInBlock(const SyncEvent& event);
  void PassFence(const SyncEvent& fence, LaneMask lanes, Tail tail);
  void Listen(const SyncEvent& observation, Tail tail);
  void ListenToOtherBlocks(const SyncEvent& observation, Tail tail);
  void HopBack(const SyncEvent& signal, uint32_t block_key);
  void HopBackFromOutside(const SyncEvent& signal);

  LaneMask FlawlessLanes(const HazardSide& start) const;
  std::optional<SignalPath> Best(const HazardSide& start, Channel byte) const;
  std::optional<SignalPath> BestFromCompletion(const HazardSide& start) const;
  std::optional<SignalPath> BestIfEarly(const HazardSide& start) const;

  const SyncGraph& graph_;
  Options options_;
  std::priority_queue<Cursor> cursors_;
  absl::flat_hash_map<uint32_t, std::vector<Reach>> reaches_;  // By block.
  absl::flat_hash_map<ChannelKey, Listeners> listeners_;
  // Observations that are ordered before the end. So are the strong writes that they saw.
  absl::flat_hash_map<ChannelKey, Listeners> sightings_;
  std::optional<Listener> outside_listener_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_PATH_SEARCH_H_
