// What is kept of a block whose launch tracks signals, beside its BlockClock.

#ifndef WARPSAN_SHADOW_ORDER_SIGNAL_STATE_H_
#define WARPSAN_SHADOW_ORDER_SIGNAL_STATE_H_

#include <cstdint>

#include "shadow/order/channel.h"
#include "shadow/simt/hash.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"

namespace warpsan {

// Stands for an instruction that any other may follow.
inline constexpr CodeIndex kAnyCode{kNoCode - 1};

// An element for each lane of a warp. Fills a chunk.
struct WarpSignals {
  // Where the lane was last: kNoCode if no unrecorded step since then is left to infer.
  CodeIndex last[kLanes];
  // An atomic that another lane may have executed for it since, or kNoCode.
  CodeIndex followed[kLanes];

  // A strong read that happens some time before the lane's next record.
  Channel open[kLanes];
  Site open_site[kLanes];
  CodeIndex open_code[kLanes];

  // Its latest observation, and the latest that was no mere volatile read of data.
  struct Seen {
    Channel channel;
    Time at;
    bool acquired;
  };
  Seen seen[kLanes];
  Seen awaited[kLanes];
  Time acquired_epoch[kLanes];  // The start of the epoch of its latest acquire.

  // What its latest releasing fence covers: accesses from before these times.
  Time fenced_own[kLanes];
  Time fenced_warp[kLanes];
  Time fenced_block[kLanes];
  bool fenced_for_device[kLanes];
};
static_assert(sizeof(WarpSignals) <= kChunkBytes);

// A channel as it was at one time, and the lanes that learnt of that first.
struct Observation {
  Channel channel;
  Time seen_at;
  Time known_since;
  LaneMask lanes;
  uint8_t warp;
  bool acquired;
};

// The latest of a block's observations, in order of known_since.
struct RecentObservations {
  static constexpr uint32_t kCapacity = kLanes;

  WARPSAN_HD uint32_t size() const { return added < kCapacity ? added : kCapacity; }

  // Age 0 is the latest.
  WARPSAN_HD const Observation& At(uint32_t age) const {
    return entries[(added - 1 - age) % kCapacity];
  }
  WARPSAN_HD Observation& At(uint32_t age) { return entries[(added - 1 - age) % kCapacity]; }

  // Adds make(lane) for each of `lanes`, the first as the latest. Collective.
  template <typename Make>
  WARPSAN_HD void Add(LaneMask lanes, Make make) {
    // Once it is full, the count only has to say where the latest is.
    const uint32_t count = added + CountLanes(lanes);
    Once([&] { added = count < 2 * kCapacity ? count : count - kCapacity; });
    ForLanes(lanes, [&](int lane) { At(CountLanes(lanes & LanesBelow(lane))) = make(lane); });
  }

  uint32_t added;
  Observation entries[kCapacity];
};

struct BlockSignals {
  struct Warp {
    // Whether there is nothing to infer from a record of these lanes.
    WARPSAN_HD bool IsQuiet(LaneMask some) const {
      return started && announced == 0 &&
             ((~recorded | open | stepping | unsettled | spinning) & some) == 0;
    }

    Node lanes;          // Its WarpSignals, which later blocks use again.
    bool started;        // Otherwise those hold nothing valid.
    uint16_t announced;  // Barriers that it was taken to arrive at since its last record.
    LaneMask recorded;   // Lanes that have made a record.
    LaneMask open;       // Lanes with an open read.
    LaneMask stepping;   // Lanes that may do something unrecorded before their next record.
    LaneMask unsettled;  // Lanes that may do something unrecorded before their next barrier.
    LaneMask arriving;   // Lanes that may arrive at a named barrier before their next record.
    LaneMask spinning;   // Lanes whose last two records were one poll.
    LaneMask repeating;  // Lanes whose next signal stores what is there already.
    // If the launch orders blocks: lanes with a global access since their last device fence or
    // barrier.
    LaneMask unfenced;
  };

  // Readies it for another block. Collective.
  WARPSAN_HD void Reset() {
    ForLanes(kAllLanes, [&](int warp) { warps[warp] = {.lanes = warps[warp].lanes}; });
    Once([&] {
      prepared = last_observed = last_observed_global = last_polled = fenced_block = kNever;
      observed_filter = 0;
      fenced_in_epoch = logged_in_epoch = false;
      seen.added = acquired.added = 0;
    });
  }

  WARPSAN_HD static uint32_t FilterBit(Channel channel) {
    return 1U << HashBits(channel.start()) % 32;
  }

  Time prepared;  // The record that is under way, if it stalled.
  Time last_observed;
  Time last_observed_global;
  Time last_polled;   // The latest observation that a loop waited for.
  Time fenced_block;  // Device fences that every thread is past cover accesses from before this.
  uint32_t observed_filter;  // The FilterBit of every channel that was observed.
  bool fenced_in_epoch;
  bool logged_in_epoch;
  Warp warps[kMaxWarps];
  RecentObservations seen;
  RecentObservations acquired;  // Those that an acquire has followed.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_SIGNAL_STATE_H_
